"""What a statement of any size means: itself, written out at each size."""

import pytest

from powerproof.verify import (
    all_of,
    array,
    every,
    exact,
    for_all,
    implies,
    product,
    size,
    special_case,
    total,
)
from powerproof.verify.kernel import instances
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.instances import instance, written_out
from powerproof.verify.kernel.terms import ONE, ZERO, variable

OVER = {"K": size(1), "x": (0, 1), "p": array("K", (0, 2)), "g": array(("K", 2), (1, 3))}
K, x, p, g = declare(OVER)[1].values()
p0, p1, p2 = (variable(f"p[{k}]") for k in range(3))
STATEMENT = for_all(OVER, lambda K, x, p, g: p.sum() <= x + g[0, 1], candidates=[{}])


@pytest.mark.parametrize(
    ("node", "at_three"),
    [
        (p.sum(), p0 + p1 + p2),
        (p.prod(), p0 * p1 * p2),
        (total(lambda k: p[k], K, without=1), p0 + p2),
        (total(lambda k: k * p[K - 1], K - 1) / K, p2 / 3),
        (total(lambda k: p[k], K - 3), ZERO),
        (product(lambda k: p[k], K - 7), ONE),
        (total(lambda k: total(lambda j: p[j], k), K), p0 + (p0 + p1)),
        (total(lambda k: x, K + 1), (x + x) + (x + x)),
        (every(lambda k: p[k] > 0, K, without=0), (p1 > 0) & (p2 > 0)),
        (every(lambda k: p[k] > 0, K - 3), all_of([])),
        (every(lambda k: implies((k > 1) & (x > 0), p[k] > 0), K - 1), all_of([])),
        (implies(K > 3, x > 0), all_of([])),
        (implies(K > 2, x > 0), implies(exact(3) > 2, x > 0)),
        (implies(1 / (K - 3) > 2, x > 0), implies(1 / exact(0) > 2, x > 0)),
        (implies(total(lambda k: k, K) > 9, x > 0), implies(exact(3) > 9, x > 0)),
    ],
)
def test_writing_out(node, at_three):
    assert written_out(node, {"K": 3}) is at_three


def test_each_entry_gets_the_range_of_its_array():
    there = instance(special_case(STATEMENT, "one case"), {"K": 1})
    ranges = {name: tuple(ends) for name, ends in there.domain.box.items()}
    assert ranges == {"x": (0, 1), "p[0]": (0, 2), "g[0,0]": (1, 3), "g[0,1]": (1, 3)}
    assert (there.domain.sizes, there.special, there.candidates) == (set(), False, ())


@pytest.mark.parametrize("sizes", [{"K": 0}, {"K": 1.0}, {"K": True}, {}, {"K": 1, "x": 1}, [1]])
def test_only_the_statements_own_sizes_count(sizes):
    with pytest.raises(Rejected, match="not among"):
        instance(STATEMENT, sizes)


def test_each_of_several_sizes_must_be_in_range():
    statement = for_all({"K": size(1), "N": size(1)}, lambda K, N: K * N >= 1)
    with pytest.raises(Rejected, match="not among"):
        instance(statement, {"K": 1, "N": 0})


def test_the_work_is_limited(monkeypatch):
    monkeypatch.setattr(instances, "MAX_ENTRIES", 9)
    instance(STATEMENT, {"K": 3})
    with pytest.raises(Rejected, match="arrays are too large"):
        instance(STATEMENT, {"K": 4})
    monkeypatch.setattr(instances, "MAX_WRITTEN", 15)
    empty = product(lambda k: p[k], K - 9)
    written_out(empty + p.sum() / (1 + p.sum()), {"K": 3})
    with pytest.raises(Rejected, match="statement is too large"):
        written_out(empty + p.sum(), {"K": 4})
