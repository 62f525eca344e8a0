"""A user's crate outside the checkout, built with Cargo's default profiles."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CRATE = Path(tempfile.gettempdir()) / "leastaction-rivals"
INVERTED_PENDULUM = """param m = 1, l = 0.5, g = 9.81, c = 0.15;
    coord theta: angle;
    mass m at l * [sin(theta), cos(theta)];
    gravity [0, -g];
    dissipation c * der(theta)^2 / 2;"""


def write(name: str, source: str) -> None:
    """Puts a program into the crate."""
    (CRATE / "src/bin").mkdir(parents=True, exist_ok=True)
    manifest = [
        '[package]\nname = "outsider"\nedition = "2024"\n[workspace]\n[dependencies]',
        f'leastaction = {{ path = "{PROJECT / "core"}" }}',
        f'leastaction-app = {{ path = "{PROJECT / "app"}" }}',
    ]
    (CRATE / "Cargo.toml").write_text("\n".join(manifest))
    shutil.copy(PROJECT / "Cargo.lock", CRATE)
    (CRATE / f"src/bin/{name}.rs").write_text(source)


def cargo(name: str, *arguments: str) -> None:
    subprocess.run(["cargo", *arguments, "--quiet", "--bin", name], cwd=CRATE, check=True)


def build(name: str, source: str) -> Path:
    """The program, built in release."""
    write(name, source)
    cargo(name, "build", "--release")
    return CRATE / "target/release" / name


def with_command_line(body: str) -> str:
    """A model with this body, and the whole command line."""
    return f"""leastaction::model! {{ struct Subject {{ {body} }} }}
        fn main() -> std::process::ExitCode {{ leastaction_app::App::new().model::<Subject>().run() }}"""


def chain(links: int, gravity: float = 9.81) -> str:
    """The body of a chain of point masses, declared as a user would."""
    return f"""const N = {links};
        param m[N] = 1, l[N] = 1, g = {gravity};
        coord theta[N]: angle = 90 * deg;
        for i in 0..N {{
            let p[i] = sum(k in 0..=i, l[k] * [sin(theta[k]), -cos(theta[k])]);
            mass m[i] at p[i];
        }}
        gravity [0, -g];"""


def least_seconds(work: Callable[[], object], repeats: int) -> float:
    """The shortest of several timings."""
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)
