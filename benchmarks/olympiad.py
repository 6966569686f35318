"""Ninety olympiad inequalities, all true, to measure how many the prover reaches.

Run `powerproof check benchmarks/olympiad.py`. Every variable is positive unless it says otherwise.
The statements and their names were written from memory, and some are special cases.
"""

import inspect

from powerproof.verify import all_of, claim, exact, implies, maximum, sqrt

THIRD = exact("1/3")


def cyclic(term, *values):
    return sum(term(*values[start:], *values[:start]) for start in range(len(values)))


def triangle(a, b, c):
    return (a + b > c) & (b + c > a) & (c + a > b)


CLASSIC = {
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

NAMED = {
    "imo_1964": lambda a, b, c: implies(
        triangle(a, b, c), cyclic(lambda x, y, z: x**2 * (y + z - x), a, b, c) <= 3 * a * b * c
    ),
    "imo_1984": lambda a, b, c: implies(
        a + b + c == 1, a * b + b * c + c * a - 2 * a * b * c <= exact("7/27")
    ),
    "weitzenboeck": lambda a, b, c: implies(
        triangle(a, b, c),
        a**2 + b**2 + c**2 >= sqrt(3) * sqrt((a + b + c) * (a + b - c) * (b + c - a) * (c + a - b)),
    ),
    "imo_2005": lambda a, b, c: implies(
        a * b * c >= 1, cyclic(lambda x, y, z: (x**5 - x**2) / (x**5 + y**2 + z**2), a, b, c) >= 0
    ),
    "imo_1974": lambda a, b, c, d: cyclic(lambda w, x, y, z: w / (w + x + z), a, b, c, d) < 2,
    "usamo_2004": lambda a, b, c: (
        (a**5 - a**2 + 3) * (b**5 - b**2 + 3) * (c**5 - c**2 + 3) >= (a + b + c) ** 3
    ),
    "apmo_1998": lambda a, b, c: (
        (1 + a / b) * (1 + b / c) * (1 + c / a) >= 2 * (1 + (a + b + c) / (a * b * c) ** THIRD)
    ),
    "apmo_2002": lambda a, b, c: implies(
        1 / a + 1 / b + 1 / c == 1,
        cyclic(lambda x, y, z: sqrt(x + y * z), a, b, c)
        >= sqrt(a * b * c) + sqrt(a) + sqrt(b) + sqrt(c),
    ),
    "apmo_2005": lambda a, b, c: implies(
        a * b * c == 8,
        cyclic(lambda x, y, z: x**2 / sqrt((1 + x**3) * (1 + y**3)), a, b, c) >= exact("4/3"),
    ),
    "iran_1998": lambda a, b, c: implies(
        (a > 1) & (b > 1) & (c > 1) & (1 / a + 1 / b + 1 / c == 2),
        sqrt(a + b + c) >= sqrt(a - 1) + sqrt(b - 1) + sqrt(c - 1),
    ),
    "japan_1997": lambda a, b, c: (
        cyclic(lambda x, y, z: (y + z - x) ** 2 / ((y + z) ** 2 + x**2), a, b, c) >= exact("3/5")
    ),
    "korea_1998": lambda a, b, c: implies(
        a + b + c == a * b * c, sum(1 / sqrt(1 + x**2) for x in (a, b, c)) <= exact("3/2")
    ),
    "shortlist_1998": lambda a, b, c: implies(
        a * b * c == 1, cyclic(lambda x, y, z: x**3 / ((1 + y) * (1 + z)), a, b, c) >= exact("3/4")
    ),
    "shortlist_1990": lambda a, b, c, d: implies(
        a * b + b * c + c * d + d * a == 1,
        cyclic(lambda w, x, y, z: w**3 / (x + y + z), a, b, c, d) >= THIRD,
    ),
    "shortlist_2004": lambda a, b, c: implies(
        a * b + b * c + c * a == 1,
        cyclic(lambda x, y, z: (1 / x + 6 * y) ** THIRD, a, b, c) <= 1 / (a * b * c),
    ),
    "shortlist_2009": lambda a, b, c: implies(
        1 / a + 1 / b + 1 / c == a + b + c,
        cyclic(lambda x, y, z: 1 / (2 * x + y + z) ** 2, a, b, c) <= exact("3/16"),
    ),
    "carlson": lambda a, b, c: (
        ((a + b) * (b + c) * (c + a) / 8) ** THIRD >= sqrt((a * b + b * c + c * a) / 3)
    ),
    "shapiro_five": lambda a, b, c, d, e: (
        cyclic(lambda v, w, x, y, z: v / (w + x), a, b, c, d, e) >= exact("5/2")
    ),
    "turkevich": lambda a, b, c, d: (
        a**4 + b**4 + c**4 + d**4 + 2 * a * b * c * d
        >= a**2 * b**2 + b**2 * c**2 + c**2 * d**2 + d**2 * a**2 + a**2 * c**2 + b**2 * d**2
    ),
    "roots_of_nesbitt": lambda a, b, c: cyclic(lambda x, y, z: sqrt(x / (y + z)), a, b, c) > 2,
    "minkowski_82": lambda a, b, c: implies(
        a + b + c <= 1, sum(sqrt(x**2 + 1 / x**2) for x in (a, b, c)) >= sqrt(82)
    ),
    "canada_1999": lambda a, b, c: implies(
        a + b + c == 1, a**2 * b + b**2 * c + c**2 * a <= exact("4/27")
    ),
    "darij": lambda a, b, c: a**2 + b**2 + c**2 + 2 * a * b * c + 1 >= 2 * (a * b + b * c + c * a),
    "balkan_2012": lambda a, b, c: (
        cyclic(lambda x, y, z: (x + y) * sqrt((z + x) * (z + y)), a, b, c)
        >= 4 * (a * b + b * c + c * a)
    ),
    "shares_of_roots": lambda a, b, c: (
        cyclic(lambda x, y, z: x / (x + sqrt((x + y) * (x + z))), a, b, c) <= 1
    ),
    "usamo_1974": lambda a, b, c: a**a * b**b * c**c >= (a * b * c) ** ((a + b + c) / 3),
    "imo_2012_four": lambda a, b, c: implies(
        a * b * c == 1, (1 + a) ** 2 * (1 + b) ** 3 * (1 + c) ** 4 > 256
    ),
    "shortlist_2020": lambda a, b, c, d: implies(
        (a + c) * (b + d) == a * c + b * d, a / b + b / c + c / d + d / a >= 8
    ),
}

OF_ANY_SIGN = {
    "imo_2008": lambda a, b, c: implies(
        (a * b * c == 1) & (a != 1) & (b != 1) & (c != 1),
        sum(x**2 / (x - 1) ** 2 for x in (a, b, c)) >= 1,
    ),
    "imo_2006": lambda a, b, c: (
        abs(cyclic(lambda x, y, z: x * y * (x**2 - y**2), a, b, c))
        <= 9 * sqrt(2) / 32 * (a**2 + b**2 + c**2) ** 2
    ),
    "vietnam_2002": lambda a, b, c: implies(
        a**2 + b**2 + c**2 == 9, 2 * (a + b + c) - a * b * c <= 10
    ),
    "hlawka": lambda a, b, c: (
        abs(a + b) + abs(b + c) + abs(c + a) <= abs(a) + abs(b) + abs(c) + abs(a + b + c)
    ),
    "komal": lambda a, b, c: (
        cyclic(lambda x, y, z: sqrt(x**2 + (1 - y) ** 2), a, b, c) >= 3 * sqrt(2) / 2
    ),
    "subadditive_share": lambda a, b: (
        abs(a + b) / (1 + abs(a + b)) <= abs(a) / (1 + abs(a)) + abs(b) / (1 + abs(b))
    ),
}

LATER = {
    "czech_slovak_1999": lambda a, b, c: cyclic(lambda x, y, z: x / (y + 2 * z), a, b, c) >= 1,
    "baltic_way_2005": lambda a, b, c: implies(
        a * b * c == 1, sum(x / (x**2 + 2) for x in (a, b, c)) <= 1
    ),
    "poland_1996": lambda a, b, c: implies(
        a + b + c == 1, sum(x / (x**2 + 1) for x in (a, b, c)) <= exact("9/10")
    ),
    "canada_2002": lambda a, b, c: cyclic(lambda x, y, z: x**3 / (y * z), a, b, c) >= a + b + c,
    "canada_2008": lambda a, b, c: implies(
        a + b + c == 1, cyclic(lambda x, y, z: (x - y * z) / (x + y * z), a, b, c) <= exact("3/2")
    ),
    "roots_of_sides_and_slacks": lambda a, b, c: implies(
        triangle(a, b, c),
        cyclic(lambda x, y, z: sqrt(x * (y + z - x)), a, b, c) <= a + b + c,
    ),
    "usamo_1980": lambda a, b, c: implies(
        (a <= 1) & (b <= 1) & (c <= 1),
        cyclic(lambda x, y, z: x / (y + z + 1), a, b, c) + (1 - a) * (1 - b) * (1 - c) <= 1,
    ),
    "hadwiger_finsler": lambda a, b, c: implies(
        triangle(a, b, c),
        a**2 + b**2 + c**2 - cyclic(lambda x, y, z: (x - y) ** 2, a, b, c)
        >= sqrt(3 * (a + b + c) * (a + b - c) * (b + c - a) * (c + a - b)),
    ),
    "belarus_1999": lambda a, b, c: (
        a / b + b / c + c / a >= (a + b) / (b + c) + (b + c) / (a + b) + 1
    ),
    "russia_2004": lambda a, b, c, d: implies(
        a * b * c * d == 1, cyclic(lambda w, x, y, z: 1 / (1 + w + w * x), a, b, c, d) > 1
    ),
    "china_2006": lambda a, b, c: implies(
        a + b + c == 1,
        cyclic(lambda x, y, z: x * y / sqrt(x * y + y * z), a, b, c) <= sqrt(2) / 2,
    ),
    "romania_2005": lambda a, b, c: (
        cyclic(lambda x, y, z: (y + z) / sqrt(x), a, b, c) >= 2 * (sqrt(a) + sqrt(b) + sqrt(c))
    ),
    "gazeta": lambda a, b, c: implies(
        a * b * c == 1,
        cyclic(lambda x, y, z: (y + z) / sqrt(x), a, b, c) >= sqrt(a) + sqrt(b) + sqrt(c) + 3,
    ),
    "jack_garfunkel": lambda a, b, c: (
        cyclic(lambda x, y, z: x / sqrt(x + y), a, b, c) <= 5 * sqrt(a + b + c) / 4
    ),
    "products_over_roots": lambda a, b, c: implies(
        a + b + c == 1, cyclic(lambda x, y, z: sqrt(x * y / (z + x * y)), a, b, c) <= exact("3/2")
    ),
    "roots_of_eight_squares": lambda a, b, c: implies(
        a * b * c == 1, sum(sqrt(8 * x**2 + 1) for x in (a, b, c)) <= 3 * (a + b + c)
    ),
    "hypotenuses_under_a_unit_product": lambda a, b, c: implies(
        a * b * c == 1, sum(sqrt(x**2 + 1) for x in (a, b, c)) <= sqrt(2) * (a + b + c)
    ),
    "cube_roots_of_pairs": lambda a, b, c: implies(
        a + b + c == 3,
        cyclic(lambda x, y, z: x / (x + 2 * y) ** THIRD, a, b, c) >= exact(9) ** THIRD,
    ),
    "two_hypotenuses": lambda a, b, c: (
        sqrt(a**2 - a * b + b**2) + sqrt(b**2 - b * c + c**2) >= sqrt(a**2 + a * c + c**2)
    ),
    "kiran_kedlaya": lambda a, b, c: (
        (a + sqrt(a * b) + (a * b * c) ** THIRD) / 3 <= (a * (a + b) / 2 * (a + b + c) / 3) ** THIRD
    ),
    "popoviciu": lambda a, b, c: (
        a + b + c + 3 * (a * b * c) ** THIRD >= 2 * cyclic(lambda x, y, z: sqrt(x * y), a, b, c)
    ),
    "india_1998": lambda a, b, c: implies(
        a * b + b * c + c * a + a * b * c == 4, a + b + c >= a * b + b * c + c * a
    ),
    "maclaurin": lambda a, b, c, d: (
        sqrt((a * b + a * c + a * d + b * c + b * d + c * d) / 6)
        >= (cyclic(lambda w, x, y, z: w * x * y, a, b, c, d) / 4) ** THIRD
    ),
    "shortlist_1993": lambda a, b, c, d: implies(
        a + b + c + d == 1,
        cyclic(lambda w, x, y, z: w * x * y, a, b, c, d) <= (1 + 176 * a * b * c * d) / 27,
    ),
    "usamo_1977": lambda a, b, c: implies(
        (a >= 1) & (a <= 2) & (b >= 1) & (b <= 2) & (c >= 1) & (c <= 2),
        (a + b + c) * (1 / a + 1 / b + 1 / c) <= 10,
    ),
    "ireland_1999": lambda a, b, c, d: implies(
        a + b + c + d == 1, cyclic(lambda w, x, y, z: w**2 / (w + x), a, b, c, d) >= exact("1/2")
    ),
}


def for_positive_numbers(name, statement):
    def stated(**values):
        return implies(all_of(x > 0 for x in values.values()), statement(**values))

    over = dict.fromkeys(inspect.signature(statement).parameters, (0, None))
    return claim(stated, over=over, name=name, expect="proved")


def for_real_numbers(name, statement):
    over = dict.fromkeys(inspect.signature(statement).parameters, (None, None))
    return claim(statement, over=over, name=name, expect="proved")


CORPUS = [
    *(
        for_positive_numbers(name, statement)
        for name, statement in (CLASSIC | NAMED | LATER).items()
    ),
    *(for_real_numbers(name, statement) for name, statement in OF_ANY_SIGN.items()),
]
