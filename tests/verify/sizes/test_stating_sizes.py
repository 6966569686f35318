"""NumPy's spellings, messages for misuse, typesetting, and the way through a saved report."""

import numpy as np
import pytest

from powerproof.verify import (
    StatementError,
    array,
    check,
    claim,
    derivative,
    every,
    for_all,
    log,
    maximum,
    product,
    size,
    total,
)
from powerproof.verify.kernel.carrying import read_statement, write_statement
from powerproof.verify.kernel.domains import declare, entry_name
from powerproof.verify.kernel.instances import written_out
from powerproof.verify.kernel.terms import exact
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.report import notation
from powerproof.verify.report.sized import in_words

OVER = {"K": size(1), "p": array("K", (0, None)), "g": array(("K", "K"), (0, None))}
K, p, g = declare(OVER)[1].values()
NUMBERS = {"p": np.array([2, 3, 5]), "g": np.array([[7, 1, 4], [9, 6, 8], [2, 11, 13]])}


@pytest.mark.parametrize(
    "spelling",
    [
        lambda p, g: p @ g @ (p + 1),
        lambda p, g: p @ g.T @ (p + 1),
        lambda p, g: (g * p).sum(axis=1) @ p,
        lambda p, g: (g * p[:, None]).sum(axis=0) @ p,
        lambda p, g: np.trace(g @ g) + np.diag(g) @ p,
        lambda p, g: np.outer(p, p + 1)[0] @ g[:, -1],
        lambda p, g: (p[1:] - 2 * p[:-1]).prod(),
        lambda p, g: 9 * g.mean() + 3 * np.mean(g, 0)[0],
        lambda p, g: np.maximum(p, 3) @ np.minimum(g[0], p),
        lambda p, g: np.linalg.norm(p - 3, 1) + np.dot(p, p),
    ],
)
def test_arrays_of_any_size_compute_what_numpy_does(spelling):
    point = {
        entry_name(name, index): exact(int(number))
        for name, numbers in NUMBERS.items()
        for index, number in np.ndenumerate(numbers)
    }
    expected = round(spelling(**NUMBERS))
    assert truth_at(written_out(spelling(p, g) == expected, {"K": 3}), point) is True


@pytest.mark.parametrize(
    ("misuse", "remedy"),
    [
        (lambda K, p, g: sum(p), "use p.sum()"),
        (lambda K, p, g: sum(p[k] for k in range(K)), "use total(lambda k: ..., K)"),
        (lambda K, p, g: len(p), "use the size itself"),
        (lambda K, p, g: maximum(p), "declare a bound m"),
        (lambda K, p, g: p[K], "outside its axis of length K"),
        (lambda K, p, g: total(lambda k: p[k + 1], K), "one less beside k + 1"),
        (lambda K, p, g: total(p, K), "takes a function of one index"),
        (lambda K, p, g: total(lambda k, j: g[k, j], K), "put one inside the other"),
        (lambda K, p, g: total(lambda k: g[k], K), "one value for each index"),
        (lambda K, p, g: total(lambda k: p[k] > 0, K), "use every"),
        (lambda K, p, g: total(lambda k: p[k], K / 2), "counts with a size"),
        (lambda K, p, g: total(lambda k: p[k], K, without=-1), "write K - 1"),
        (lambda K, p, g: (p[1:] + p).sum(), "do not match"),
        (lambda K, p, g: np.sort(p)[0], "needs a fixed size"),
        (lambda K, p, g: derivative(p.sum(), p[0]), "an array of any size"),
        (lambda K, p, g: derivative(p.sum(), K), "a count"),
    ],
)
def test_misuse_names_its_remedy(misuse, remedy):
    result = check(claim(lambda K, p, g: misuse(K, p, g) >= 0, over=OVER, name="misuse"))
    assert result.verdict == "error"
    assert remedy in result.summary


def test_a_size_starts_at_a_whole_number():
    for least in (-1, 1.5):
        with pytest.raises(StatementError, match="whole number"):
            size(least)


@pytest.mark.parametrize(
    ("node", "text", "latex"),
    [
        (p.sum() ** 2, "(Σ_{k<K} p[k])^2", r"{\left(\sum_{k=0}^{K-1} p_{k}\right)}^{2}"),
        (
            product(lambda k: 1 - p[k + 1], K - 1),
            "Π_{k<K-1} (1 - p[k+1])",
            r"\prod_{k=0}^{K-2} \left(1 - p_{k + 1}\right)",
        ),
        (
            every(lambda k: total(lambda j: g[k, j], K, without=k) <= 1, K),
            "for each k<K: Σ_{j<K, j≠k} g[k,j] ≤ 1",
            r"\forall\, k < K:\; \sum_{j=0,\, j \ne k}^{K-1} g_{k,j} \le 1",
        ),
    ],
)
def test_typesetting(node, text, latex):
    assert (notation.text(node), notation.latex(node)) == (text, latex)


def test_sizes_in_words():
    assert in_words([{"K": n} for n in (8, 1, 2, 3, 5, 6)]) == "K = 1 to 3, 5, 6, 8"
    assert in_words([{"K": 1, "N": 2}]) == "(K, N) = (1, 2)"


def test_a_certificate_carries_the_statement():
    statement = for_all(OVER, lambda K, p, g: (log(1 + g @ p) >= 0).all())
    again = read_statement(write_statement(statement))
    assert again.formula is statement.formula
    assert again.domain == statement.domain
