"""An ensemble of double pendulums on one core: our whole command beside heyoka's batch mode.

Needs `heyoka` and `numpy`. heyoka gets equations simplified by hand, and we get the masses. At each
of its tolerances, we take the loosest one that matches its median error in the energy.
"""

import json
import subprocess
from functools import partial
from pathlib import Path

import heyoka
import numpy as np
from numpy.typing import NDArray

import outsider

GRAVITY = 9.81
MODEL = """param a0 = 0, b0 = 0;
    coord a: angle = a0, b: angle = b0;
    mass 1 at [sin(a), -cos(a)];
    mass 1 at [sin(a) + sin(b), -cos(a) - cos(b)];
    gravity [0, -9.81];
    output digits = ln(abs(energy - start(energy)) + 1e-20);"""
FLAGS = "ensemble --vary a0=uniform(-2,2) --vary b0=uniform(-2,2) --until 10 --every 10 --track digits"


def energy(state: NDArray[np.float64]) -> NDArray[np.float64]:
    a, b, a_dot, b_dot = state
    kinetic = a_dot**2 + b_dot**2 / 2 + a_dot * b_dot * np.cos(a - b)
    return np.asarray(kinetic - GRAVITY * (2 * np.cos(a) + np.cos(b)))


def rival(tolerance: float, samples: int = 4096) -> tuple[float, float]:
    """heyoka's microseconds for a trajectory, and its median error."""
    a, b, a_dot, b_dot = heyoka.make_vars("a", "b", "a_dot", "b_dot")
    sin, cos = heyoka.sin(a - b), heyoka.cos(a - b)
    upper = -sin * b_dot**2 - 2 * GRAVITY * heyoka.sin(a)
    lower = sin * a_dot**2 - GRAVITY * heyoka.sin(b)
    a_ddot = (upper - cos * lower) / (2 - cos**2)
    system = [(a, a_dot), (b, b_dot), (a_dot, a_ddot), (b_dot, lower - cos * a_ddot)]
    width = heyoka.recommended_simd_size()
    starts = np.zeros((4, samples))
    starts[:2] = np.random.default_rng(1).uniform(-2, 2, (2, samples))
    ends = starts.copy()
    batch = heyoka.taylor_adaptive_batch(system, starts[:, :width].copy(), tol=tolerance, fast_math=True)

    def run() -> None:
        for first in range(0, samples, width):
            batch.set_time(0.0)
            batch.state[:] = starts[:, first : first + width]
            batch.propagate_until(10.0)
            ends[:, first : first + width] = batch.state

    seconds = outsider.least_seconds(run, 5)
    return seconds * 1e6 / samples, float(np.median(np.abs(energy(ends) - energy(starts))))


def median_error(program: Path, method: str, tolerance: float, samples: int) -> float:
    flags = f"{FLAGS} --threads 1 --json --method {method} --tol {tolerance:e} --samples {samples}"
    answer = json.loads(subprocess.check_output([program, *flags.split()]))
    return float(np.exp(answer["series"]["digits"]["quantiles"]["0.5"][-1]))


def ours(program: Path, method: str, error: float, samples: int = 32768) -> float:
    """Our microseconds for a trajectory at that error."""
    for tolerance in np.logspace(-4, -16, 49):
        if median_error(program, method, tolerance, 2048) <= error:
            return outsider.least_seconds(partial(median_error, program, method, tolerance, samples), 3) * 1e6 / samples
    return float("inf")


def main() -> None:
    program = outsider.build("double", outsider.with_command_line(MODEL))
    for tolerance in (1e-6, 1e-9, 1e-12):
        theirs, error = rival(tolerance)
        times = {method: ours(program, method, error) for method in ("dop853", "taylor")}
        each = ", ".join(f"{method} {time:.1f} us" for method, time in times.items())
        print(f"error {error:.0e} J: heyoka {theirs:.1f} us, {each}, {theirs / min(times.values()):.2f}x", flush=True)


if __name__ == "__main__":
    main()
