"""The cost of the equations as models grow, which should have no cliff. Needs `numpy`.

Each method is timed by the operation. An operation is an arithmetic instruction, on one number or on one SIMD
register, or the writing of one entry of a matrix. The last column is the time of a Jacobian by forward differences
over that of ours.
"""

import math

import mechanisms


def operations(found: dict[str, float], matrix: str, size: int, products: int) -> float:
    """Those of a square matrix. A large one is built from products with vectors, a register of them at a time."""
    passes = math.ceil(products / found["width"])
    return found[f"{matrix}_operations"] + passes * found.get(f"{matrix}_product_operations", 0) + size**2


def main() -> None:
    # Each model's coordinates, the products that give M and the Jacobian, and its declaration. Columns that share
    # no row share a product, as those of the bodies' M all do, and their velocities with their positions.
    models = {
        f"{n} links": (n, n, 2 * n, mechanisms.declaration(mechanisms.robot([(-1, n)]))) for n in (2, 5, 10, 30, 100)
    }
    models["30 bodies"] = (90, 1, 90, mechanisms.gravitating(30))
    for name, (n, of_mass, of_jacobian, body) in models.items():
        found = mechanisms.measure(body)
        counts = {
            "derivative": found["derivative_operations"],
            "forcing": found["forcing_operations"],
            "mass_matrix": operations(found, "mass_matrix", n, of_mass),
            "jacobian": operations(found, "jacobian", 2 * n, of_jacobian),
        }
        times = "  ".join(f"{method} {found[method] / count:.2f} ns" for method, count in counts.items())
        differences = (2 * n + 1) * found["derivative"] / found["jacobian"]
        print(f"{name:9}  built in {found['build']:4.1f} s  {times}  {differences:.1f}x", flush=True)


if __name__ == "__main__":
    main()
