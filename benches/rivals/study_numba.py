"""The README's study on one core: our whole command beside heyoka and a Numba loop.

Needs `heyoka`, `numba` and `numpy`. The rivals only store the angle at 1001 times; we also reduce it
to statistics and densities. From a start of 10 degrees, ours must be within 1e-6 of heyoka's most
accurate path, which is about the error of the rivals.
"""

import json
import math
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import heyoka
import numba
import numpy as np
from numpy.typing import NDArray

import outsider

Array = NDArray[np.float64]
# Fills in an array of blocks, times and lanes, whose first time holds the starts.
Filler = Callable[[Array], None]
TIMES = np.linspace(0, 10, 1001)
STEP, PULL, DRAG = 0.01, 9.81 / 0.5, 0.15 / 0.5**2
WIDTH = 16
STUDY = "ensemble --vary theta=normal(0,10deg) --until 10 --every 0.01 --track theta --pdf theta --threads 1"


def by_heyoka(tolerance: float) -> Filler:
    theta, rate = heyoka.make_vars("theta", "rate")
    system = [(theta, rate), (rate, PULL * heyoka.sin(theta) - DRAG * rate)]
    batch = heyoka.taylor_adaptive_batch(system, np.zeros((2, WIDTH)), tol=tolerance, fast_math=True)
    grid = np.tile(TIMES[:, np.newaxis], WIDTH)

    def fill(paths: Array) -> None:
        for path in paths:
            batch.set_time(0.0)
            batch.state[0], batch.state[1] = path[0], 0.0
            path[:] = batch.propagate_grid(grid)[1][:, 0]

    return fill


def by_rk4(paths: Array) -> None:
    """The paths of a block advance together, so that their sines overlap."""
    for path in paths:
        rates = np.zeros(WIDTH)
        for step in range(len(path) - 1):
            for lane in range(WIDTH):
                theta, rate = path[step, lane], rates[lane]
                turn = gain = turns = gains = 0.0
                for ahead, weight in ((0.0, 1.0), (STEP / 2, 2.0), (STEP / 2, 2.0), (STEP, 1.0)):
                    angle, turn = theta + ahead * turn, rate + ahead * gain
                    gain = PULL * math.sin(angle) - DRAG * turn
                    turns, gains = turns + weight * turn, gains + weight * gain
                path[step + 1, lane], rates[lane] = theta + STEP / 6 * turns, rate + STEP / 6 * gains


def path_from_ten_degrees(fill: Filler) -> Array:
    paths = np.full((1, len(TIMES), WIDTH), math.radians(10))
    fill(paths)
    return paths[0, :, 0]


def rival(fill: Filler, blocks: int = 312) -> float:
    """Microseconds for a trajectory."""
    paths = np.zeros((blocks, len(TIMES), WIDTH))
    paths[:, 0] = np.random.default_rng(1).normal(0, math.radians(10), (blocks, WIDTH))
    return outsider.least_seconds(partial(fill, paths), 5) * 1e6 / (blocks * WIDTH)


def ours(program: Path, method: str, exact: Array, samples: int = 100_000) -> float:
    """Microseconds for a trajectory, at the loosest tolerance that is accurate enough."""

    def call(flags: str) -> bytes:
        return subprocess.check_output([program, *flags.split(), "--json", "--method", method])

    for tolerance in np.logspace(-4, -12, 33):
        path = json.loads(call(f"run --set theta=10deg --until 10 --every 0.01 --tol {tolerance:e}"))
        if np.abs(path["series"]["theta"] - exact).max() <= 1e-6:
            study = partial(call, f"{STUDY} --samples {samples} --tol {tolerance:e}")
            return outsider.least_seconds(study, 3) * 1e6 / samples
    return math.inf


def main() -> None:
    program = outsider.build("study", outsider.with_command_line(outsider.INVERTED_PENDULUM))
    exact = path_from_ten_degrees(by_heyoka(1e-15))
    for name, fill in (("heyoka", by_heyoka(1e-6)), ("Numba", numba.njit(by_rk4, fastmath=True))):
        error = np.abs(path_from_ten_degrees(fill) - exact).max()
        print(f"{name}: {rival(fill):.1f} us, error {error:.0e}", flush=True)
    for method in ("dop853", "taylor"):
        print(f"{method}: {ours(program, method, exact):.1f} us", flush=True)


if __name__ == "__main__":
    main()
