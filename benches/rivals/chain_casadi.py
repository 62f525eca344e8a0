"""One evaluation of a chain's accelerations: our generated Rust beside CasADi's generated C.

Needs `casadi`, `numpy` and gcc. Ours has its masses and lengths as parameters, and is called through
`model.derivative`; CasADi's has them fixed at 1, and is compiled with `-O3 -march=native`.
"""

import subprocess
import tempfile
from pathlib import Path

import casadi
import numpy as np

import outsider

# Both programs time calls on 16 states in turn, and print nanoseconds and then one result.
RUST = """
use std::hint::black_box;
fn main() {
    let model = Subject::default();
    let states: [SubjectState; 16] = std::array::from_fn(|k| SubjectState {
        theta: std::array::from_fn(|i| ((i + k) as f64).sin()),
        theta_dot: std::array::from_fn(|i| ((i + k) as f64).cos()),
    });
    let timings = (0..9).map(|_| {
        let began = std::time::Instant::now();
        for call in 0..CALLS {
            black_box(&black_box(&model).derivative(0.0, black_box(&states[call % 16])));
        }
        began.elapsed().as_secs_f64() * 1e9 / CALLS as f64
    });
    let last = model.derivative(0.0, &states[0])[2 * LINKS - 1];
    println!("{} {last}", timings.fold(f64::MAX, f64::min));
}
"""
C = """
#include <math.h>
#include <stdio.h>
#include <time.h>
int chain(const double **, double **, long long *, double *, int);
int main(void) {
    static double states[16][2 * LINKS], result[LINKS], work[WORK + 1];
    double *out = result, best = INFINITY;
    for (int k = 0; k < 16; k++)
        for (int i = 0; i < LINKS; i++) states[k][i] = sin(i + k), states[k][LINKS + i] = cos(i + k);
    for (int round = 0; round < 9; round++) {
        clock_t began = clock();
        for (long call = CALLS - 1; call >= 0; call--) {
            const double *in = states[call % 16];
            chain(&in, &out, 0, work, 0);
        }
        best = fmin(best, (clock() - began) * 1e9 / CLOCKS_PER_SEC / CALLS);
    }
    printf("%f %.17g", best, result[LINKS - 1]);
}
"""


def fill(template: str, links: int) -> str:
    return template.replace("CALLS", str(2_000_000 // links)).replace("LINKS", str(links))


def measure(program: Path) -> tuple[float, float]:
    nanoseconds, acceleration = subprocess.check_output([program], text=True).split()
    return float(nanoseconds), float(acceleration)


def build_rival(links: int, folder: Path) -> Path:
    q, v = casadi.SX.sym("q", links), casadi.SX.sym("v", links)
    across, up = casadi.cumsum(casadi.cos(q) * v), casadi.cumsum(casadi.sin(q) * v)
    height = -casadi.cumsum(casadi.cos(q))
    lagrangian = (casadi.sumsqr(across) + casadi.sumsqr(up)) / 2 - 9.81 * casadi.sum1(height)
    mass_matrix, momenta = casadi.hessian(lagrangian, v)
    forcing = casadi.gradient(lagrangian, q) - casadi.jtimes(momenta, q, v)
    accelerations = casadi.ldl_solve(forcing, *casadi.ldl(mass_matrix, False))
    function = casadi.Function("chain", [casadi.vertcat(q, v)], [accelerations], {"cse": True})
    generator = casadi.CodeGenerator("chain")
    generator.add(function)
    (folder / "chain.c").write_text(generator.dump())
    (folder / "main.c").write_text(fill(C, links).replace("WORK", str(function.sz_w())))
    command = f"gcc -O3 -march=native -o chain{links} main.c chain.c -lm"
    subprocess.run(command.split(), cwd=folder, check=True)
    return folder / f"chain{links}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for links in (2, 5, 10, 20, 50):
            model = f"leastaction::model! {{ struct Subject {{ {outsider.chain(links)} }} }}"
            programs = outsider.build(f"chain{links}", model + fill(RUST, links)), build_rival(links, Path(folder))
            (ours, our_answer), (theirs, their_answer) = map(measure, programs)
            np.testing.assert_allclose(our_answer, their_answer, rtol=1e-9)
            print(f"{links:2} masses: {ours:6.1f} ns, CasADi {theirs:7.1f} ns, {theirs / ours:5.2f}x", flush=True)


if __name__ == "__main__":
    main()
