"""An index must stay inside its axis at every size."""

import pytest

from powerproof.verify import StatementError, array, every, exact, size, total
from powerproof.verify.kernel.domains import Domain, declare
from powerproof.verify.kernel.indices import MAX_NESTED, Whole, among, require_in_range, whole
from powerproof.verify.kernel.terms import Term, variable
from powerproof.verify.kernel.truth import truth_at

REAL = (None, None)
DOMAIN, NAMES = declare(
    {"K": size(2), "N": size(0), "x": REAL, "p": array("K", REAL), "g": array(("K", 3), REAL)}
)
K, N, x, p, g = NAMES.values()


def entry(name, *indices):
    return Term("entry", variable(name), *map(exact, indices))


@pytest.mark.parametrize(
    ("term", "form"),
    [
        (K, ("K", 0)),
        (K + 2 - 5, ("K", -3)),
        (2 + K, ("K", 2)),
        (Term("add", exact(2), exact(3)), ("", 5)),
        (exact(-4), ("", -4)),
        (2 - K, None),
        (K + N, None),
        (K + 0.5, None),
        (2 * K, None),
        (exact(0.5), None),
    ],
)
def test_whole_numbers_are_a_variable_plus_a_constant(term, form):
    assert whole(term) == form


def test_a_whole_number_is_spelled_one_way():
    for form, term in {("K", 0): K, ("K", 2): K + 2, ("K", -1): K - 1, ("", -1): exact(-1)}.items():
        assert Whole(*form).term is term


def test_the_indices_run_from_zero_to_one_below_the_count_less_those_left_out():
    binder = total(lambda k: p[k], K, without=1)
    inside = [n for n in range(-2, 6) if truth_at(among(exact(n), binder), {"K": exact(4)})]
    assert inside == [0, 2, 3]


@pytest.mark.parametrize(
    "term",
    [
        p[0] + p[1] + p[K - 1] + p[K - 2] + g[0, 2],
        total(lambda k: p[k + 1] - p[k], K - 1),
        total(lambda k: total(lambda j: p[j], k + 1), K),
        total(lambda k: total(lambda j: p[j + 1], k), K),
        total(lambda k: total(lambda j: g[k, j], 3, without=k), K),
        total(lambda k: k * x, N + 5, without=K),
    ],
)
def test_indices_that_fit(term):
    assert require_in_range(term >= 0, DOMAIN) is None


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (p[2], "outside its axis of length K"),
        (p[K], "outside"),
        (p[K - 3], "outside"),
        (entry("p", -1), "outside"),
        (entry("g", 0, 3), "outside its axis of length 3"),
        (entry("g", 0, K - 1), "outside"),
        (total(lambda k: p[k], K + 1), "outside"),
        (total(lambda k: p[k + 1], K), "outside"),
        (total(lambda k: p[k - 1], K), "outside"),
        (total(lambda k: p[k], N), "outside"),
        (total(lambda k: total(lambda j: p[j], k + 2), K), "outside"),
        (total(lambda k: total(lambda j: p[k + 1], 1, without=k), K), "outside"),
        (p[x], "must be a size"),
        (p[2 * K], "must be a size"),
        (total(lambda k: k, x), "must be a size"),
        (total(lambda k: k, K, without=x), "must be a size"),
        (variable("p"), "needs an index"),
        (entry("x", 0), "does not fit"),
        (entry("p", 0, 0), "does not fit"),
    ],
)
def test_indices_that_do_not(term, message):
    with pytest.raises(StatementError, match=message):
        require_in_range(term >= 0, DOMAIN)


def test_sizes_must_be_declared():
    with pytest.raises(StatementError, match="axis 'K'"):
        require_in_range(p[0] > 0, Domain(DOMAIN.box, shapes=DOMAIN.shapes))
    with pytest.raises(StatementError, match="must be declared with size"):
        require_in_range(total(lambda k: k, x) > 0, Domain(DOMAIN.box))
    assert require_in_range(x > 0, Domain(DOMAIN.box)) is None


def test_an_index_cannot_escape():
    kept = []
    formula = every(lambda k: kept.append(k) or p[k] > 0, K)
    with pytest.raises(StatementError, match="used outside the total, product or every"):
        require_in_range(formula & (p[kept[0]] > 0), DOMAIN)


def test_nesting_is_limited():
    def nested(depth):
        return total(lambda k: nested(depth - 1), K) if depth else x

    require_in_range(nested(MAX_NESTED) > 0, DOMAIN)
    with pytest.raises(StatementError, match="nested"):
        require_in_range(nested(MAX_NESTED + 1) > 0, DOMAIN)
