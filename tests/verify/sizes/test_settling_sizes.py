"""Lemmas of any size, as a user writes them, from the statement to the kernel's verdict."""

import inspect

import numpy as np
import pytest

from powerproof.verify import (
    array,
    check,
    claim,
    derivative,
    every,
    exact,
    exp,
    implies,
    log,
    maximum,
    size,
    total,
)
from powerproof.verify.kernel.binders import closed
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.terms import variable
from powerproof.verify.methods.sizes import proving
from powerproof.verify.methods.sizes.expansions import Expander

POSITIVE, REAL = (0, None), (None, None)
RANGES = {
    "K": size(1),
    **dict.fromkeys("pqnw", array("K", POSITIVE)),
    **dict.fromkeys("xy", array("K", REAL)),
    "u": array("K", (0, 1)),
    "g": array(("K", "K"), POSITIVE),
    "z": array("K", "complex"),
    "a": (1, None),
    "level": POSITIVE,
}


def checked(lemma):
    names = inspect.signature(lemma).parameters
    over = {name: RANGES[name] for name in ("K", *names)}
    return check(claim(lambda **v: lemma(*(v[n] for n in names)), over=over, name="lemma"))


def sinr(K, p, k):
    return p[k] / (1 + total(lambda j: p[j], K, without=k))


def scaling_up_helps(K, g, p, a):
    def rate(scale):
        def heard(k):
            return 1 + total(lambda j: g[k, j] * scale * p[j], K, without=k)

        return total(lambda k: log(1 + g[k, k] * scale * p[k] / heard(k)), K)

    return rate(a) >= rate(1)


def water_filling(n, q, level):
    best = np.maximum(level - n, 0)
    affordable = (n > 0).all() & (level > 0) & (q.sum() <= best.sum())
    return implies(affordable, log(1 + q / n).sum() <= log(1 + best / n).sum())


def yates(g, p, q, n, a):
    def needed(powers):
        return g @ powers + n

    return {
        "positive": implies(n > 0, needed(p) > 0),
        "monotone": implies(p >= q, needed(p) >= needed(q)),
        "scalable": implies((n > 0).all() & (a > 1), a * needed(p) > needed(a * p)),
    }


def jain(K, p):
    index = p.sum() ** 2 / (K * (p @ p))
    return implies(p.sum() > 0, (index >= 1 / K) & (index <= 1))


def shares_less_one(K, g, p):
    def share(k):
        return p[k] / (1 + total(lambda j: g[k, j] * p[j], K, without=k))

    def load(k):
        return total(lambda j: share(j) * g[j, k], K)

    def rest(k):
        return total(lambda j: share(j) * g[j, k], K, without=k)

    return every(lambda k: 1 / (1 + load(k)) == 1 / (1 + rest(k) + share(k) * g[k, k]), K)


def divided_in_two_ways(g, p, q):
    once = (g / ((1 + p) * (1 + q))[:, None]).sum(1).sum()
    return once == (g / (1 + p)[:, None] / (1 + q)[:, None]).sum(0).sum()


TRUE = {
    "a nested sum with a term left out": shares_less_one,
    "swapped, with a product as a divisor": divided_in_two_ways,
    "scaling up": scaling_up_helps,
    "water-filling": water_filling,
    "Yates": yates,
    "Jain": jain,
    "Jensen": lambda p: log(1 + p).mean() <= log(1 + p.mean()),
    "Jensen with weights": lambda w, x: implies(w.sum() == 1, exp(w @ x) <= w @ exp(x)),
    "Cauchy-Schwarz": lambda x, y: (x @ y) ** 2 <= (x @ x) * (y @ y),
    "Cauchy-Schwarz with exponentials": lambda x, y: (
        2 * log(exp((x + y) / 2).sum()) <= log(exp(x).sum()) + log(exp(y).sum())
    ),
    "a chord": lambda u: (u**2).mean() - u.mean() ** 2 <= 0.25,
    "a chord up to the sum": lambda p: log(1 + p.sum()) <= log(1 + p).sum(),
    "induction": lambda K: total(lambda k: k + 1, K) == K * (K + 1) / 2,
    "induction on a product": lambda u: (1 - u).prod() >= 1 - u.sum(),
    "induction along an index": lambda K, p: implies(p[1:] <= p[:-1], p <= p[0]),
    "a contraction": lambda K, p, level: implies(
        (level > 0) & (p[1:] <= level * p[:-1]).all(), every(lambda k: p[k] <= level**k * p[0], K)
    ),
    "a stronger bound": lambda K: total(lambda k: 1 / (k + 1) ** 2, K) <= 2 - 1 / K,
    "strictly at some index": lambda p, a: implies(
        (p.sum() > 0) & (a > 1), log(1 + a * p).sum() > log(1 + p).sum()
    ),
    "some entry is at most the mean": lambda p: ~(p > p.mean()).all(),
    "swapped sums": lambda g: g.sum(0).sum() == g.sum(1).sum(),
    "a bound put in": lambda K, p, q: implies(
        every(lambda k: sinr(K, p, k) >= q[k], K), (q / (1 + q)).sum() < 1
    ),
    "hypotheses added up": lambda K, p: implies(
        every(lambda k: sinr(K, p, k) >= exact("1/16"), K), K <= 16
    ),
    "sorted gains": lambda w, p: implies((w[1:] <= w[:-1]).all(), w @ p <= w[0] * p.sum()),
    "a chain": lambda K, p: total(lambda k: 2 * p[k] * p[:k].sum(), K) <= p.sum() ** 2,
    "a complex square": lambda K, z: every(
        lambda k: abs(1 - z[0] * z[k]) ** 2 + abs(z[0]) ** 2 >= 1 / (1 + abs(z[k]) ** 2), K
    ),
    "a slope": lambda p, level: derivative(log(1 + level * p).sum(), level) <= p.sum(),
    "no entry is below the cut": lambda K, x: maximum(x, 1).sum() >= K,
}


@pytest.mark.parametrize("name", TRUE)
def test_proved_for_every_size(name):
    result = checked(TRUE[name])
    assert result.verdict == "proved", result.summary


@pytest.mark.parametrize(
    ("least", "lemma"),
    [
        (1, lambda K, p: every(lambda k: total(lambda j: 1 + p[j], K, without=k) > 0, K)),
        (7, lambda p: implies(p.sum() <= 1, np.sqrt(p).sum() <= 2.5)),
        (20, lambda K: total(lambda k: 1 / (k + 1), K) <= 3.55),
        (50, lambda p: p.sum() ** 2 <= 49.5 * (p @ p)),
        (100, lambda u: u.sum() < 100),
    ],
)
def test_the_least_size_that_fails_is_reported(least, lemma, monkeypatch):
    monkeypatch.setattr(proving, "BRIEF_WORK", 1)
    result = checked(lemma)
    assert (result.verdict, result.witness["K"]) == ("refuted", str(least))
    assert result.summary.startswith(f"Fails at K = {least}")


def test_complex_sums_have_one_normal_form_whatever_their_index_is_called():
    _, z, w = declare({"K": size(1), **dict.fromkeys("zw", array("K", "complex"))})[1].values()
    bodies = set()
    for name in (f"index {n}" for n in range(6)):
        at_index = [each[variable(name)] for each in (z, w)]
        bodies.add(closed(Expander().tidied(abs(at_index[0] + at_index[1]) ** 2), name))
    assert len(bodies) == 1


def test_two_sizes_are_lowered_in_turn():
    over = {"K": size(1), "N": size(1), "share": array(("K", "N"), (0, 1))}
    result = check(
        claim(lambda K, N, share: implies(K > 1, share[0].sum() < 5), over=over, name="two")
    )
    assert (result.witness["K"], result.witness["N"]) == ("2", "5")


def test_what_is_proved_at_some_sizes_is_supported_and_names_them():
    result = checked(lambda K: total(lambda k: 1 / (k + 1) ** 2, K) <= 2)
    assert result.verdict == "supported"
    assert result.summary.startswith("Proved only at K = 1 to 3. No proof for every size")


def test_a_pole_at_a_large_size_is_neither_proved_nor_supported():
    assert checked(lambda K: 1 / (K - 1000) ** 2 > 0).verdict == "undecided"
