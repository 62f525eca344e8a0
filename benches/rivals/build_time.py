"""How long a user waits after editing a model, and how an unoptimised build runs."""

import itertools
import subprocess
from functools import partial

import outsider

EDITS = itertools.count(1)


def edit_and_run(links: int, command: list[str]) -> None:
    # A new term changes the equations, and not only a default.
    body = outsider.chain(links) + f"potential {next(EDITS)} * theta[0]^2;"
    outsider.write("edited", outsider.with_command_line(body))
    outsider.cargo("edited", *command)


def main() -> None:
    for command in (["check"], ["build", "--release"]):
        edit_and_run(1, command)
        for links in (2, 10, 50):
            seconds = outsider.least_seconds(partial(edit_and_run, links, command), 3)
            print(f"cargo {' '.join(command)}, {links} masses: {seconds:.2f} s", flush=True)
    outsider.write("study", outsider.with_command_line(outsider.INVERTED_PENDULUM))
    outsider.cargo("study", "build")
    flags = "ensemble --vary theta=normal(0,10deg) --samples 5000 --until 10 --every 0.01 --pdf theta"
    study = [str(outsider.CRATE / "target/debug/study"), *flags.split()]
    seconds = outsider.least_seconds(lambda: subprocess.run(study, check=True, capture_output=True), 1)
    print(f"the 5000-sample study, unoptimised: {seconds:.1f} s")


if __name__ == "__main__":
    main()
