"""Thirty classic olympiad inequalities, all true, to measure how many the prover reaches.

Run `powerproof check benchmarks/olympiad.py`. Every variable is positive unless it says otherwise.
The last ten were not run while the prover was being written.
"""

import inspect

from powerproof.verify import all_of, claim, exact, implies, maximum, sqrt

THIRD = exact("1/3")


def cyclic(term, *values):
    return sum(term(*values[start:], *values[:start]) for start in range(len(values)))


def triangle(a, b, c):
    return (a + b > c) & (b + c > a) & (c + a > b)


SEEN = {
    "nesbitt": lambda a, b, c: cyclic(lambda x, y, z: x / (y + z), a, b, c) >= exact("3/2"),
    "schur": lambda a, b, c: cyclic(lambda x, y, z: x**2 * (x - y) * (x - z), a, b, c) >= 0,
    "cubes_under_a_unit_product": lambda a, b, c: implies(
        a * b * c == 1, cyclic(lambda x, y, z: 1 / (x**3 * (y + z)), a, b, c) >= exact("3/2")
    ),
    "three_brackets": lambda a, b, c: implies(
        a * b * c == 1, (a - 1 + 1 / b) * (b - 1 + 1 / c) * (c - 1 + 1 / a) <= 1
    ),
    "eight_under_the_root": lambda a, b, c: (
        cyclic(lambda x, y, z: x / sqrt(x**2 + 8 * y * z), a, b, c) >= 1
    ),
    "squared_reciprocals_of_pairs": lambda a, b, c: (
        (a * b + b * c + c * a) * cyclic(lambda x, y, z: 1 / (x + y) ** 2, a, b, c) >= exact("9/4")
    ),
    "roots_against_products": lambda a, b, c: implies(
        a + b + c == 3, sqrt(a) + sqrt(b) + sqrt(c) >= a * b + b * c + c * a
    ),
    "reverse_cauchy": lambda a, b, c: implies(
        a + b + c == 3, cyclic(lambda x, y, z: x / (1 + y**2), a, b, c) >= exact("3/2")
    ),
    "sums_of_two_cubes": lambda a, b, c: (
        cyclic(lambda x, y, z: 1 / (x**3 + y**3 + x * y * z), a, b, c) <= 1 / (a * b * c)
    ),
    "four_term_nesbitt": lambda a, b, c, d: cyclic(lambda w, x, y, z: w / (x + y), a, b, c, d) >= 2,
    "roots_of_linear_terms": lambda a, b, c: implies(
        a + b + c == 1, sqrt(4 * a + 1) + sqrt(4 * b + 1) + sqrt(4 * c + 1) <= sqrt(21)
    ),
    "sides_of_a_triangle": lambda a, b, c: implies(
        triangle(a, b, c), cyclic(lambda x, y, z: x**2 * y * (x - y), a, b, c) >= 0
    ),
    "roots_in_a_triangle": lambda a, b, c: implies(
        triangle(a, b, c),
        cyclic(lambda x, y, z: sqrt(x + y - z), a, b, c) <= sqrt(a) + sqrt(b) + sqrt(c),
    ),
    "squares_plus_two": lambda a, b, c: (
        (a**2 + 2) * (b**2 + 2) * (c**2 + 2) >= 9 * (a * b + b * c + c * a)
    ),
    "four_means": lambda a, b, c, d: (a + b + c + d) ** 4 >= 256 * a * b * c * d,
    "on_the_sphere": lambda a, b, c: implies(
        a**2 + b**2 + c**2 == 3, cyclic(lambda x, y, z: 1 / (1 + x * y), a, b, c) >= exact("3/2")
    ),
    "mixed_products_under_roots": lambda a, b, c: (
        cyclic(lambda x, y, z: sqrt(x**2 + x * y + y**2), a, b, c) >= sqrt(3) * (a + b + c)
    ),
    "shares_under_roots": lambda a, b, c: (
        cyclic(lambda x, y, z: sqrt(2 * x / (x + y)), a, b, c) <= 3
    ),
    "superadditive_cube_root": lambda a, b, c: (
        ((1 + a) * (1 + b) * (1 + c)) ** THIRD >= 1 + (a * b * c) ** THIRD
    ),
    "five_reciprocals": lambda a, b, c, d, e: implies(
        a + b + c + d + e == 5, sum(1 / (1 + x**2) for x in (a, b, c, d, e)) >= exact("5/2")
    ),
}

UNSEEN = {
    "quartic_with_odd_ties": lambda a, b, c: (
        (a**2 + b**2 + c**2) ** 2 >= 3 * (a**3 * b + b**3 * c + c**3 * a)
    ),
    "fifth_powers": lambda a, b, c: implies(
        a * b * c == 1, cyclic(lambda x, y, z: x * y / (x**5 + y**5 + x * y), a, b, c) <= 1
    ),
    "eight_as_a_bound": lambda a, b, c: (
        cyclic(lambda x, y, z: (2 * x + y + z) ** 2 / (2 * x**2 + (y + z) ** 2), a, b, c) <= 8
    ),
    "products_that_sum_to_one": lambda a, b, c: implies(
        a * b + b * c + c * a == 1, sum(x / sqrt(1 + x**2) for x in (a, b, c)) <= exact("3/2")
    ),
    "four_squared_reciprocals": lambda a, b, c, d: implies(
        a * b * c * d == 1, sum(1 / (1 + x) ** 2 for x in (a, b, c, d)) >= 1
    ),
    "roots_with_a_unit_sum": lambda a, b, c: implies(
        a + b + c == 1, cyclic(lambda x, y, z: sqrt(x + y * z), a, b, c) <= 2
    ),
    "over_roots_of_pairs": lambda a, b, c: (
        cyclic(lambda x, y, z: x / sqrt(y + z), a, b, c) >= sqrt(3 * (a + b + c) / 2)
    ),
    "weighted_neighbours": lambda a, b, c, d: (
        cyclic(lambda w, x, y, z: w / (x + 2 * y + 3 * z), a, b, c, d) >= exact("2/3")
    ),
    "gap_between_the_means": lambda a, b, c: (
        (a + b + c) / 3 - (a * b * c) ** THIRD
        <= maximum((sqrt(x) - sqrt(y)) ** 2 for x, y in ((a, b), (b, c), (c, a)))
    ),
    "squares_and_a_product_make_four": lambda a, b, c: implies(
        a**2 + b**2 + c**2 + a * b * c == 4, a * b + b * c + c * a - a * b * c <= 2
    ),
}


def for_positive_numbers(name, statement):
    def stated(**values):
        return implies(all_of(x > 0 for x in values.values()), statement(**values))

    over = dict.fromkeys(inspect.signature(statement).parameters, (0, None))
    return claim(stated, over=over, name=name, expect="proved")


CORPUS = [for_positive_numbers(name, statement) for name, statement in (SEEN | UNSEEN).items()]
