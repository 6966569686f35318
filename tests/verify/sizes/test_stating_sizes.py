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
    expectation,
    for_all,
    implies,
    log,
    maximum,
    named,
    normal,
    product,
    size,
    total,
)
from powerproof.verify.kernel.carrying import read_statement, write_statement
from powerproof.verify.kernel.domains import declare, entry_name
from powerproof.verify.kernel.instances import written_out
from powerproof.verify.kernel.terms import Node, as_formula, exact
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
        lambda p, g: np.vdot(g, g.T) + np.vdot(p, p + 1),
        lambda p, g: np.outer([1, 2], p)[1] @ np.ones_like(p) + np.zeros_like(g).sum(),
        lambda p, g: np.linalg.norm(g, axis=1) ** 2 @ p + np.linalg.norm(g, "fro") ** 2,
        lambda p, g: np.linalg.norm(g - 5, 1, -2) @ np.fmax(p, 3),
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
        (lambda K, p, g: total(lambda k: derivative(k**2, k), K), "no derivative in it"),
        (lambda K, p, g: total(lambda k: named(f"R{k}", p[k]), K), "its indices by itself"),
        (lambda K, p, g: total(lambda k: [p[k], k], K), "one value for each index"),
        (lambda K, p, g: np.outer(p, g).sum(), "takes two vectors"),
        (lambda K, p, g: np.vdot(p, g), "do not match"),
        (lambda K, p, g: np.trace(p[:, None]), "only a square matrix"),
        (lambda K, p, g: np.frompyfunc(log, 1, 1)(p).sum(), "call the function on the array"),
        (lambda K, p, g: total(lambda k: p[1:][k - 1], K), "outside its axis, in a slice"),
        (lambda K, p, g: total(lambda k: p[:-1][k], K), "outside its axis, in a slice"),
        (lambda K, p, g: total(lambda k: p[:k][0], K), "outside its axis, in a slice"),
        (lambda K, p, g: total(lambda k: p[:k][k], K), "outside its axis, in a slice"),
        (lambda K, p, g: total(lambda k: p[:k][:K].sum(), K), "outside its axis, in a slice"),
        (lambda K, p, g: p[:, None][0, 1], "outside its axis, in a slice"),
        (lambda K, p, g: total(lambda k: p[k + 1 :].sum(), K), "p.sum() - p[: k + 1].sum()"),
        (lambda K, p, g: g.sum(axis=2), "one whole number below 2"),
        (lambda K, p, g: p @ np.ones(K), "use np.ones_like(p)"),
        (lambda K, p, g: p @ ([1] * K), "list cannot be combined"),
        (lambda K, p, g: total(lambda k: np.array([1, 2])[k], K), 'with array("K", ...)'),
        (lambda K, p, g: p @ np.arange(K), "np.arange needs a fixed size"),
        (lambda K, p, g: max(p[0], np.arange(3)[1]), "has no truth value"),
        (lambda K, p, g: p[:-1][0], "at K = 1: declare K as size(2)"),
        (lambda K, p, g: p[1:][-1], "declare K as size(2)"),
        (lambda K, p, g: p[1:][K - 2], "declare K as size(2)"),
        (lambda K, p, g: p[2:].size, "declare K as size(2)"),
        (lambda K, p, g: g[0, :-3].sum(), "declare K as size(3)"),
        (lambda K, p, g: p[:3][0], "declare K as size(3)"),
        (lambda K, p, g: total(lambda k: p[: k - 1].sum(), K), "a negative length"),
        (lambda K, p, g: p.var(), "write it by index"),
    ],
)
def test_misuse_names_its_remedy(misuse, remedy):
    result = check(claim(lambda K, p, g: misuse(K, p, g) >= 0, over=OVER, name="misuse"))
    assert result.verdict == "error"
    assert remedy in result.summary


def test_an_index_that_stays_inside_a_slice_is_accepted():
    assert total(lambda k: p[1:][k], K - 1) is total(lambda k: p[k + 1], K - 1)
    assert total(lambda k: p[: k + 1][0] - p[: k + 1][-1], K) is total(lambda k: p[0] - p[k], K)
    before = total(lambda k: total(lambda j: p[:-1][j], k), K)
    assert before is total(lambda k: p[:k].sum(), K)


@pytest.mark.parametrize(("least", "verdict"), [(1, "error"), (2, "proved")])
def test_a_slice_is_checked_against_the_size_of_an_inner_statement(least, verdict):
    over = {"K": size(least), "p": array("K", (0, 1))}
    inner = claim(lambda: for_all(over, lambda K, p: p[:-1][0] + p[2:].size >= 0), name="inner")
    assert check(inner).verdict == verdict


def test_computed_floats_are_exact_beside_arrays_of_any_size():
    @claim(over=OVER)
    def thirds(K, p, g):
        return (np.ones_like(p) * (1 / 3)) @ np.maximum(p, 0.1 + 0.2) >= K / 10

    assert check(thirds).verdict == "proved"


def test_lengths_are_not_compared_by_how_they_print(monkeypatch):
    monkeypatch.setattr(Node, "shown", lambda node: "?")
    for mismatch in (np.add, np.matmul):
        with pytest.raises(StatementError, match="do not match"):
            mismatch(p[:-2], p[:-1])


def test_only_a_plain_comparison_of_arrays_means_every_entry():
    z, w = declare({"z": array("K", "complex"), "w": array(2, "complex")})[1].values()
    assert as_formula(np.logical_and(p > 0, p < 1)) is every(lambda k: (p[k] > 0) & (p[k] < 1), K)
    for unclear in (p != 0, ~(p == 0), (p < 1) | (p > 2), z != 0, w != 0):
        with pytest.raises(StatementError, match="which entries are meant"):
            implies(unclear, p[0] > 0)


def test_one_label_for_two_terms_is_told_apart():
    def rate(k):
        return named("R", log(1 + p[k]))

    falling = every(lambda k: rate(k + 1) <= total(rate, K) - rate(k), K - 1)
    assert notation.text(falling) == "for each k<K-1: R[k] ≤ Σ_{j<K} R[j]' - R[k]'"

    @claim(over=OVER)
    def sorted_rates(K, p, g):
        return every(lambda k: rate(k + 1) <= rate(k), K - 1)

    assert "“log(1 + p[1]) ≤ log(1 + p[0])”" in check(sorted_rates).summary


def test_a_fixed_axis_may_be_one_of_numpy_s_integers():
    statement = for_all({"K": size(1), "h": array(("K", np.int64(2)), (0, 1))}, lambda K, h: h >= 0)
    assert read_statement(write_statement(statement)).formula is statement.formula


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


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (
            lambda z, w: (abs(1 - z.conj() * w) ** 2).sum(),
            "Σ_{k<K} |1 - z[k]^*·w[k]|^2",
        ),
        (lambda z, w: abs(z.conj() @ w), "|Σ_{k<K} z[k]^*·w[k]|"),
        (lambda z, w: (z[0] * (w[0] / K - z[0])).imag, "Im(z[0]·(w[0]/K - z[0]))"),
        (lambda z, w: np.linalg.norm(p * z + 1) ** 2, "Σ_{k<K} |p[k]·z[k] + 1|^2"),
        (lambda z, w: z[0].real ** 2 + w[0].imag ** 2, "Re(z[0])^2 + Im(w[0])^2"),
        (lambda z, w: z[0].real ** 2 + z[-1].imag ** 2, "Re(z[0])^2 + Im(z[K-1])^2"),
        (
            lambda z, w: expectation(lambda x: abs(z[0] + x) ** 2, normal(0, 1)),
            "E_{x ~ N(0, 1)}[|z[0] + x|^2]",
        ),
        (lambda z, w: np.log2(1 + abs(z[0])), "log2(1 + |z[0]|)"),
    ],
)
def test_complex_entries_are_shown_as_they_were_written(written, text):
    z, w = declare(dict.fromkeys("zw", array("K", "complex")))[1].values()
    assert notation.text(exact(written(z, w))) == text


def test_sizes_in_words():
    assert in_words([{"K": n} for n in (8, 1, 2, 3, 5, 6)]) == "K = 1 to 3, 5, 6, 8"
    assert in_words([{"K": 1, "N": 2}]) == "(K, N) = (1, 2)"


def test_a_certificate_carries_the_statement():
    statement = for_all(OVER, lambda K, p, g: (log(1 + g @ p) >= 0).all())
    again = read_statement(write_statement(statement))
    assert again.formula is statement.formula
    assert again.domain == statement.domain
