"""Prints core/src/number/tests/references.txt: exact values of the elementary functions, by mpmath.

A line has the name, both arguments, the nearest number to the value, and what that lacks of it in ulp.
"""

import math
import random

import mpmath as mp

mp.mp.dps = 60
random.seed(1)
ROWS = 16


def within(low, high):
    """Draws evenly, with either sign."""
    return lambda: random.choice([-1, 1]) * random.uniform(low, high)


def decades(low, high):
    """Draws evenly in the logarithm, with either sign."""
    return lambda: random.choice([-1, 1]) * 10 ** random.uniform(low, high)


def positive(draw):
    """Drops the sign."""
    return lambda: abs(draw())


def near_one():
    """Draws within a tenth of 1, and mostly far nearer."""
    return 1 + decades(-15, -1)()


def quarter_turns():
    """Draws the number nearest to a multiple of pi/2."""
    return float(round(decades(0, 8.7)()) * mp.pi / 2)


def exponent(base):
    """Draws a power that takes the base anywhere in the range of numbers."""
    power = random.uniform(-744, 709.7) / math.log(abs(base))
    return float(math.trunc(power)) if base < 0 else power


# The draws gather where an argument is reduced in another way, and where the errors are largest.
ANGLES = [within(0.7, 0.87), within(0, 30), quarter_turns, decades(-20, 20)]
SINES = [within(0.45, 0.6), within(0.8, 0.9), lambda: 1 - abs(near_one() - 1), decades(-20, 0)]
GROWTH = [within(0.3, 0.7), within(0, 25), within(700, 709.7), decades(-20, 0)]
FUNCTIONS = {
    "sin": (mp.sin, ANGLES, None),
    "cos": (mp.cos, ANGLES, None),
    "tan": (mp.tan, ANGLES, None),
    "asin": (mp.asin, SINES, None),
    "acos": (mp.acos, SINES, None),
    "atan": (mp.atan, [within(0.5, 0.6), within(0.6, 2), within(2, 9), decades(-20, 20)], None),
    "atan2": (mp.atan2, [within(0, 2), decades(-323, -306), decades(306, 307.7)], lambda y: y * within(0.4, 3)()),
    "sinh": (mp.sinh, GROWTH, None),
    "cosh": (mp.cosh, GROWTH, None),
    "tanh": (mp.tanh, [within(0.55, 0.7), within(0, 3), within(3, 25), decades(-20, 0)], None),
    "exp": (mp.exp, [*GROWTH[:3], lambda: random.uniform(-745, -700)], None),
    "ln": (mp.log, [near_one, positive(within(0.6, 1.5)), positive(decades(-323, 308))], None),
    "pow": (mp.power, [near_one, near_one, within(0.7, 0.72), within(1.4, 1.42), decades(-323, 308)], exponent),
}

for name, (function, draws, second) in FUNCTIONS.items():
    for draw in draws:
        for _ in range(ROWS):
            x = draw()
            y = second(x) if second else 0
            value = function(mp.mpf(x), mp.mpf(y)) if second else function(mp.mpf(x))
            nearest = float(value)
            print(name, x, y, nearest, f"{float((value - nearest) / math.ulp(nearest)):.2f}")
