"""Seeded robots of any shape, as numbers and as `model!` declares them, and the timing of their equations."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import outsider

Array = NDArray[np.float64]
QUARTER_TURNS = {"x": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], "y": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]}


@dataclass
class Link:
    """A body on a hinge about its own z axis, which `attitude` and `origin` place on its parent."""

    parent: int
    attitude: Array
    origin: Array
    mass: float
    centre: Array
    inertia: Array


def robot(limbs: list[tuple[int, int]]) -> list[Link]:
    """Each limb is the link that carries it, or -1 for the ground, and its number of joints."""
    random, links = np.random.default_rng(16), list[Link]()
    for root, joints in limbs:
        for joint in range(joints):
            # As in real robots, hinges are at right angles, and offsets lie in a coordinate plane.
            attitude = np.array(QUARTER_TURNS[random.choice(["x", "y"])], dtype=float)
            origin = random.uniform(-0.3, 0.3, 3).round(3) * random.permutation([1, 1, 0])
            cloud = random.normal(0, 0.05, (3, 8))
            inertia = (np.trace(cloud @ cloud.T) * np.eye(3) - cloud @ cloud.T).round(5)
            parent = len(links) - 1 if joint else root
            mass, centre = round(random.uniform(0.5, 3), 2), random.normal(0, 0.05, 3).round(3)
            links.append(Link(parent, attitude, origin, mass, centre, inertia))
    return links


def declaration(links: list[Link]) -> str:
    """The body of the model, with a torque on every joint."""
    count = len(links)
    text = f"param tau[{count}] = 0; coord q[{count}]; gravity [0, 0, -9.81]; let R0 = rot_z(0); let p0 = [0, 0, 0];"
    for i, link in enumerate(links, start=1):
        up = link.parent + 1
        text += f"""
            let R{i} = R{up} * {link.attitude.tolist()} * rot_z(q[{i - 1}]);
            let p{i} = p{up} + R{up} * {link.origin.tolist()};
            body {link.mass} at p{i} + R{i} * {link.centre.tolist()}, rotation R{i}, inertia {link.inertia.tolist()};
            force tau[{i - 1}] on q[{i - 1}];"""
    return text


def urdf(links: list[Link]) -> str:
    """The same robot as a file."""
    text = '<robot name="subject"><link name="link0"/>'
    for i, link in enumerate(links, start=1):
        rpy = "1.5707963267948966 0 0" if link.attitude[0, 0] else "0 1.5707963267948966 0"
        origin, centre = (" ".join(map(str, vector)) for vector in (link.origin, link.centre))
        moments = " ".join(f'i{"xyz"[j]}{"xyz"[k]}="{link.inertia[j, k]}"' for j in range(3) for k in range(j, 3))
        text += f"""
            <joint name="q{i - 1}" type="continuous"><parent link="link{link.parent + 1}"/><child link="link{i}"/>
            <origin xyz="{origin}" rpy="{rpy}"/><axis xyz="0 0 1"/></joint><link name="link{i}">
            <inertial><origin xyz="{centre}"/><mass value="{link.mass}"/><inertia {moments}/></inertial></link>"""
    return text + "</robot>"


def measure_urdf(links: list[Link]) -> dict[str, float]:
    """What `measure` gives for the `declaration`, from the file."""
    (outsider.CRATE / "src/bin/subject.urdf").write_text(urdf(links))
    joints = range(len(links))
    body = f'param tau[{len(links)}] = 0; use arm = urdf("subject.urdf"); gravity [0, 0, -9.81];'
    body += "".join(f"force tau[{i}] on arm.q{i};" for i in joints)
    fields = "".join(f"q{i}: q[{i}], q{i}_dot: q_dot[{i}], " for i in joints)
    angles = "".join(f"state.arm.q{i}, " for i in joints)
    return measure(body, f"SubjectState {{ arm: SubjectArmState {{ {fields} }} }}", f"[{angles}]")


def gravitating(bodies: int) -> str:
    """Point masses in space that all attract one another."""
    return f"""const N = {bodies}; param m[N] = 1; coord q[{3 * bodies}];
        fn place(i) = [q[3 * i], q[3 * i + 1], q[3 * i + 2]];
        for i in 0..N {{
            mass m[i] at place(i);
            for j in 0..i {{ potential -m[i] * m[j] / norm(place(i) - place(j)); }}
        }}"""


# It prints nanoseconds a call for each method, one acceleration, the operations in each kernel, and the lanes in a
# SIMD register.
TIMINGS = """
use std::hint::black_box;
fn nanoseconds<T>(states: &[SubjectState], method: fn(&Subject, f64, &SubjectState) -> T) -> f64 {
    let model = Subject::default();
    let pass = |_| {
        let clock = std::time::Instant::now();
        states.iter().for_each(|state| _ = black_box(&method(black_box(&model), 0.0, black_box(state))));
        clock.elapsed().as_nanos() as f64 / states.len() as f64
    };
    (0..200).map(pass).fold(f64::INFINITY, f64::min)
}
fn main() {
    let wave = |phase: usize| std::array::from_fn(|i| ((phase + i * i) as f64).sin());
    let states = Vec::from_iter((0..64).map(|k| state(wave(k), wave(k + 1))));
    println!("derivative {}", nanoseconds(&states, Subject::derivative));
    println!("forcing {}", nanoseconds(&states, Subject::forcing));
    println!("mass_matrix {}", nanoseconds(&states, Subject::mass_matrix));
    println!("jacobian {}", nanoseconds(&states, Subject::jacobian));
    let torques = |model: &Subject, t, state: &SubjectState| {
        leastaction::control::InverseDynamics::inverse_dynamics(model, t, state, &angles(state))
    };
    println!("inverse_dynamics {}", nanoseconds(&states, torques));
    println!("answer {}", Subject::default().derivative(0.0, &states[0]).iter().last().unwrap());
    use leastaction::{__private::Role, Model};
    let kernels = [
        ("derivative", Role::Derivative), ("forcing", Role::Forcing),
        ("mass_matrix", Role::MassMatrix), ("mass_matrix", Role::MassCoefficients),
        ("jacobian", Role::Jacobian), ("jacobian", Role::JacobianCoefficients),
        ("mass_matrix_product", Role::MassProduct), ("jacobian_product", Role::JacobianProduct),
    ];
    let model = Subject::default();
    for (index, tape, _) in model.definition().compiled_kernels() {
        let Some((name, _)) = kernels.iter().find(|kernel| kernel.1.index() == index) else { continue };
        let is_work = |step: &_| !["Load", "Store", "Constant"].iter().any(|word| format!("{step:?}").contains(word));
        println!("{name}_operations {}", tape.instructions().filter(is_work).count());
    }
    let width = match leastaction::__private::instruction_set() {
        Ok("avx512") => 8,
        Ok("avx2") => 4,
        Ok("neon") => 2,
        _ => 1,
    };
    println!("width {width}");
}
"""


def figures(program: Path, text: str = "") -> dict[str, float]:
    """What a program prints, as lines of a name and a number."""
    lines = subprocess.check_output([program], input=text, text=True).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def measure(body: str, state: str = "SubjectState { q, q_dot }", angles: str = "state.q") -> dict[str, float]:
    """A model's figures and the seconds of its build, given the Rust for its `state` and for a state's `angles`."""
    access = f"""type Joints = [f64; size_of::<SubjectState>() / 16];
        fn state(q: Joints, q_dot: Joints) -> SubjectState {{ {state} }}
        fn angles(state: &SubjectState) -> Joints {{ {angles} }}"""
    outsider.build("timed", "fn main() {}")
    began = time.perf_counter()
    program = outsider.build("timed", f"leastaction::model! {{ struct Subject {{ {body} }} }}" + access + TIMINGS)
    return {"build": time.perf_counter() - began} | figures(program)
