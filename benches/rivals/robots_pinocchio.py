"""The equations of robots: ours beside Pinocchio's C++, and beside C that CasADi generates for each robot.
The rows for "URDF" are ours again, with the robot read from a file.

Needs `numpy`, `casadi`, `pin`, `cmeel-eigen` and gcc. Both rivals are built with `-O3 -march=native`.
"""

import subprocess
import sysconfig
import tempfile
from pathlib import Path

import casadi
import numpy as np

import mechanisms
from mechanisms import Array, Link

ROBOTS = {
    "arm": [(-1, 7)],
    "quadruped": [(-1, 3)] * 4,
    "humanoid": [(-1, 3), (2, 7), (2, 7), (-1, 6), (-1, 6)],
}
GCC = ["gcc", "-O3", "-march=native", "-w"]
DRIVER = """
#include <math.h>
#include <stdio.h>
#include <time.h>
int accelerations(const double **, double **, long long *, double *, int);
int main(void) {
    static double waves[65][JOINTS], torques[JOINTS], result[JOINTS], work[ROOM + 1];
    for (int k = 0; k <= 64; k++) for (int i = 0; i < JOINTS; i++) waves[k][i] = sin(k + i * i);
    double least = INFINITY;
    for (int pass = 0; pass < 200; pass++) {
        struct timespec from, to;
        clock_gettime(CLOCK_MONOTONIC, &from);
        for (int k = 63; k >= 0; k--)
            accelerations((const double *[]){waves[k], waves[k + 1], torques}, (double *[]){result}, 0, work, 0);
        clock_gettime(CLOCK_MONOTONIC, &to);
        least = fmin(least, ((to.tv_sec - from.tv_sec) * 1e9 + (to.tv_nsec - from.tv_nsec)) / 64);
    }
    printf("derivative %f\\nanswer %.17g\\n", least, result[JOINTS - 1]);
}
"""


def sparse(values: Array) -> casadi.SX:
    return casadi.SX(casadi.sparsify(casadi.DM(values)))


def blocks(a: casadi.SX, b: casadi.SX, c: casadi.SX, d: casadi.SX) -> casadi.SX:
    return casadi.blockcat([[a, b], [c, d]])


def forward_dynamics(links: list[Link]) -> casadi.Function:
    """The articulated-body algorithm in spatial vectors: table 7.1 of Featherstone's Rigid Body Dynamics Algorithms."""
    q, rate, torque = (casadi.SX.sym(name, len(links)) for name in ("q", "rate", "torque"))
    none, one, axis = casadi.SX(3, 3), casadi.SX.eye(3), sparse(np.eye(6)[2])
    steps: list[tuple[casadi.SX, casadi.SX]] = []
    velocity, drift, inertia, bias = {-1: casadi.SX(6, 1)}, [], [], []

    def outwards(i: int, motion: casadi.SX) -> casadi.SX:
        return steps[i][1] @ (steps[i][0] @ motion)

    for i, link in enumerate(links):
        cos, sin = casadi.cos(q[i]), casadi.sin(q[i])
        turn = casadi.sparsify(casadi.blockcat([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])) @ sparse(link.attitude.T)
        steps.append(
            (blocks(one, none, -sparse(np.cross(np.eye(3), link.origin)), one), blocks(turn, none, none, turn))
        )
        velocity[i] = outwards(i, velocity[link.parent]) + axis * rate[i]
        spin, slide = (casadi.sparsify(casadi.skew(half)) for half in casadi.vertsplit(velocity[i], 3))
        cross, lever = blocks(spin, none, slide, spin), np.cross(np.eye(3), link.centre)
        drift.append(cross @ (axis * rate[i]))
        rigid = [[link.inertia / link.mass - lever @ lever, lever], [lever.T, np.eye(3)]]
        inertia.append(sparse(link.mass * np.block(rigid)))
        bias.append(-cross.T @ (inertia[i] @ velocity[i]))
    gains, free = {}, {}
    for i, link in reversed(list(enumerate(links))):
        column, inverse = inertia[i][:, 2], 1 / inertia[i][2, 2]
        gains[i], free[i] = column * inverse, (torque[i] - bias[i][2]) * inverse
        if link.parent >= 0:
            off_axis = sparse(np.diag([1.0, 1, 0, 1, 1, 1]))
            passed = off_axis @ casadi.triu2symm(casadi.triu(inertia[i] - column @ gains[i].T)) @ off_axis
            force = bias[i] + passed @ drift[i] + column * free[i]
            for step in reversed(steps[i]):
                passed, force = casadi.triu2symm(casadi.triu(step.T @ passed @ step)), step.T @ force
            inertia[link.parent] += passed
            bias[link.parent] += force
    acceleration, results = {-1: sparse(np.array([0, 0, 0, 0, 0, 9.81]))}, []
    for i, link in enumerate(links):
        carried = outwards(i, acceleration[link.parent]) + drift[i]
        results.append(free[i] - casadi.dot(gains[i], carried))
        acceleration[i] = carried + axis * results[i]
    return casadi.Function("accelerations", [q, rate, torque], [casadi.vertcat(*results)], {"cse": True})


def generated(links: list[Link], folder: Path) -> dict[str, float]:
    function, code = forward_dynamics(links), casadi.CodeGenerator("robot")
    code.add(function)
    (folder / "robot.c").write_text(code.dump())
    (folder / "driver.c").write_text(DRIVER.replace("JOINTS", str(len(links))).replace("ROOM", str(function.sz_w())))
    subprocess.run([*GCC, "driver.c", "robot.c", "-lm", "-o", "generated"], cwd=folder, check=True)
    return mechanisms.figures(folder / "generated")


def build_pinocchio(program: Path) -> None:
    headers = Path(sysconfig.get_path("purelib")) / "cmeel.prefix/include"
    boost = ["MPL_CFG_NO_PREPROCESSED_HEADERS", "MPL_LIMIT_LIST_SIZE=30", "MPL_LIMIT_VECTOR_SIZE=30"]
    flags = [f"-I{headers}", f"-I{headers}/eigen3", "-DNDEBUG", "-DBOOST_FUSION_INVOKE_MAX_ARITY=12"]
    source = Path(__file__).with_suffix(".cpp")
    defines = [f"-DBOOST_{setting}" for setting in boost]
    subprocess.run([*GCC, *flags, *defines, source, "-lstdc++", "-lm", "-o", program], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        build_pinocchio(folder / "pinocchio")
        for name, limbs in ROBOTS.items():
            links = mechanisms.robot(limbs)
            ours = mechanisms.measure(mechanisms.declaration(links))
            numbers = " ".join(str(x) for link in links for field in vars(link).values() for x in np.ravel(field))
            rivals = {"Pinocchio": mechanisms.figures(folder / "pinocchio", numbers), "C": generated(links, folder)}
            from_file = mechanisms.measure_urdf(links)
            rivals["URDF"] = {what: from_file[what] for what in ("forcing", *rivals["Pinocchio"])}
            print(f"{name}: {len(links)} joints, built in {ours['build']:.1f} s")
            for rival, theirs in rivals.items():
                np.testing.assert_allclose(ours["answer"], theirs.pop("answer"), rtol=1e-9)
                for what in filter(ours.__contains__, theirs):
                    ratio = theirs[what] / ours[what]
                    print(
                        f"  {what:16} {ours[what]:6.0f} ns, {rival:9} {theirs[what]:6.0f} ns, {ratio:.1f}x", flush=True
                    )


if __name__ == "__main__":
    main()
