"""The cost of the equations as models grow, which should have no cliff. Needs `numpy`.

The derivative and the forcing are timed by the operation, and the two matrices by the entry. The last
column is the time of a Jacobian by forward differences over that of ours.
"""

import mechanisms


def main() -> None:
    arms = {f"{n} links": (n, mechanisms.declaration(mechanisms.robot([(-1, n)]))) for n in (2, 5, 10, 30, 100)}
    for name, (n, body) in (arms | {"30 bodies": (90, mechanisms.gravitating(30))}).items():
        found = mechanisms.measure(body)
        derivative, forcing = (found[what] / found[f"{what}_operations"] for what in ("derivative", "forcing"))
        print(
            f"{name:9}  built in {found['build']:4.1f} s  derivative {derivative:.2f} ns  forcing {forcing:.2f} ns  "
            f"M {found['mass_matrix'] / n**2:5.2f} ns  Jacobian {found['jacobian'] / (2 * n) ** 2:5.2f} ns  "
            f"{(2 * n + 1) * found['derivative'] / found['jacobian']:.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
