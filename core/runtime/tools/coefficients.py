"""Prints the coefficients in src/number/elementary, each with the error of its fit.

It needs mpmath. Polynomials are Chebyshev fits, and quotients interpolate at Chebyshev's nodes.
"""

import mpmath as mp

mp.mp.dps = 120


def show(name, coefficients, error):
    """Prints a list as Rust."""
    numbers = ", ".join(repr(float(each)) for each in coefficients)
    print(f"const {name}: [f64; {len(coefficients)}] = [{numbers}]; // {mp.nstr(error, 2)}")


def polynomial(name, function, low, high, count):
    """Fits `count` coefficients, from the lowest power up."""
    coefficients, error = mp.chebyfit(function, [low, high], count, error=True)
    show(name, coefficients[::-1], error)


def quotient(name, function, high, above, below):
    """Fits P / (1 + z Q) on [0, high], with so many coefficients in P and in Q."""
    count = above + below
    nodes = [high * mp.cos(mp.pi * (k + 0.5) / (2 * count)) ** 2 for k in range(count)]
    rows = [
        [z**j for j in range(above)] + [-function(z) * z ** (j + 1) for j in range(below)]
        for z in nodes
    ]
    found = list(mp.lu_solve(rows, [function(z) for z in nodes]))
    p, q = found[:above], found[above:]
    error = max(
        abs(mp.polyval(p[::-1], z) / (1 + z * mp.polyval(q[::-1], z)) - function(z))
        for z in mp.linspace(high / 1000, high, 1000)
    )
    show(f"{name}_ABOVE", p, error)
    show(f"{name}_BELOW", q, error)


def tail(function, *leading, power):
    """(f(r) - its leading terms) / r^power, as a function of z = r^2. A term is (factor, power)."""

    def of_square(z):
        r = mp.sqrt(max(z, mp.mpf(10) ** -30))
        return (function(r) - sum(factor * r**n for factor, n in leading)) / r**power

    return of_square


ONE, R = (1, 0), (1, 1)
# A rounded argument may lie a little outside its range.
EIGHTH_TURN, HALF_LN_2 = 1.0001 * mp.pi / 4, 1.0001 * mp.ln2 / 2

polynomial("SIN", tail(mp.sin, R, power=3), 0, EIGHTH_TURN**2, 6)
polynomial("COS", tail(mp.cos, ONE, (-0.5, 2), power=4), 0, EIGHTH_TURN**2, 6)
quotient("TAN", tail(mp.tan, power=1), EIGHTH_TURN**2, 4, 4)
polynomial("ASIN", tail(mp.asin, R, power=3), 0, 0.25, 13)
polynomial("ATAN", tail(mp.atan, R, power=3), 0, (9 / 16) ** 2, 14)
polynomial("EXP", lambda r: mp.hyp1f1(1, 3, r) / 2, -HALF_LN_2, HALF_LN_2, 10)
polynomial("SINH", tail(mp.sinh, R, power=3), 0, HALF_LN_2**2, 5)
polynomial("COSH", tail(mp.cosh, ONE, power=2), 0, HALF_LN_2**2, 5)
quotient("TANH", tail(mp.tanh, R, power=3), 0.625**2, 3, 3)
polynomial("LN", tail(lambda s: 2 * mp.atanh(s), (2, 1), power=3), 0, 0.1716**2, 7)
polynomial(
    "PRECISE_LN",
    tail(lambda u: 2 * mp.atanh(u / 2), R, (mp.mpf(1) / 12, 3), power=5),
    0,
    0.3432**2,
    8,
)
