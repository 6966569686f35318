"""Sums and products of any size, at the edges: empty sums, a missing index, the first size."""

from fractions import Fraction

from known_truth.known import Known, margin
from powerproof.verify import array, every, exact, implies, log, product, size, total
from powerproof.verify.methods.sizes.proving import proof_of

any_proof = proof_of


def declared(least, ends):
    return {"K": size(least), "p": array("K", ends)}


def judged(over, formula, holds):
    return Known(over, formula, "true" if holds else "false")


def counting(rng):
    """Entries of at most `top` add up to at most that many times the number of terms."""
    top, (fewer, claimed) = rng.randint(1, 5), rng.choices([0, 1, 2], k=2)
    without = rng.choice([(), (0,)]) if fewer < 2 else ()

    def formula(K, p):
        return total(lambda k: p[k], K - fewer, without=without) <= top * (K - claimed)

    return judged(declared(2, (0, top)), formula, claimed <= fewer + len(without))


def strictness(rng):
    """A sum of positive terms is positive only if it has a term."""
    least, low, others = rng.randint(0, 2), rng.randint(0, 1), rng.random() < 0.5

    def formula(K, p):
        if others:
            return every(lambda k: total(lambda j: p[j], K, without=k) > 0, K)
        return total(lambda k: p[k], K) > 0

    return judged(declared(least, (low, None)), formula, low > 0 and least >= 1 + others)


def term_by_term(rng):
    """Each term is least, and 0, at one value."""
    centre, offset = Fraction(rng.randint(1, 9), 4), margin(rng)
    shape = rng.choice([lambda u: u**2, abs, lambda u: u**2 / (1 + u**2)])

    def formula(K, p):
        return total(lambda k: shape(p[k] - centre), K) >= K * exact(offset)

    return judged(declared(1, (0, None)), formula, offset < 0)


def hypothesis(rng):
    """It covers every index, or misses the first or the last."""
    missed, place = rng.choice(["none", "first", "last"]), rng.choice(["first", "last"])

    def formula(K, p):
        count, without = K - int(missed == "last"), (0,) * (missed == "first")
        known = every(lambda k: p[k] <= 1, count, without=without)
        return implies(known, p[0 if place == "first" else K - 1] <= 1)

    return judged(declared(2, (0, None)), formula, missed != place)


def closed_form(rng):
    """An arithmetic series, with an error that spares the step of an induction or its start."""
    step, error = rng.randint(1, 5), rng.choice(["none", "start", "step"])

    def formula(K):
        wrong = {"none": 0, "start": 1, "step": K - 1}[error]
        return total(lambda k: step * k, K) == step * K * (K - 1) / 2 + wrong

    return judged({"K": size(1)}, formula, error == "none")


def factors(rng):
    """Two factors below -1, or one above 1, take a product above 1."""
    low, high = rng.choice([(0, 1), (0, 1), (-2, 1), (0, Fraction(11, 10))])

    def formula(K, p):
        return product(lambda k: p[k], K) <= 1

    return judged(declared(rng.randint(0, 2), (low, high)), formula, (low, high) == (0, 1))


def poles(rng):
    """A divisor or the argument of a log is 0 for an empty sum, or for an entry of 0."""
    least, low = rng.randint(0, 1), rng.randint(0, 1)
    shape = rng.choice([lambda s: 1 / s > 0, lambda s: log(s) < s])
    truth = "true" if least and low else "undefined"
    return Known(declared(least, (low, None)), lambda K, p: shape(p.sum()), truth)


def statement(rng):
    kinds = [counting, strictness, term_by_term, hypothesis, closed_form, factors]
    return rng.choice([*kinds, *kinds, poles])(rng)
