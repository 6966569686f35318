"""Bound variables have no names, so nothing can be captured."""

from powerproof.verify import exact, log
from powerproof.verify.kernel.binders import bind, closed, is_loose, opened, rewritten
from powerproof.verify.kernel.terms import Formula, Term, substitute, variable

x, y, K = map(variable, "xyK")


def total(function, count=K):
    return Term("total", bind(function), count)


def test_sums_that_differ_only_in_the_name_of_their_index_are_one_node():
    assert total(lambda k: k * x) is total(lambda j: j * x)
    assert total(lambda k: k * x).free == {"x", "K"}


def test_each_index_finds_its_own_binder():
    body = bind(lambda k: total(lambda j: k / j, count=k))
    assert body is Term(
        "total", Term("bound", value=1) / Term("bound", value=0), Term("bound", value=0)
    )
    assert opened(body, x) is total(lambda j: x / j, count=x)
    assert closed(opened(body, x), "x") is body


def test_a_value_that_is_put_in_is_not_captured():
    inner = total(lambda j: j * y)
    assert substitute(total(lambda k: k - x), {"x": inner}) is total(lambda k: k - inner)


def test_formulas_stay_formulas_and_other_variables_stay_free():
    body = bind(lambda k: k + y < log(x))
    assert isinstance(body, Formula)
    assert opened(body, exact(0)) is (y < log(x))


def test_a_body_is_loose_and_its_binder_is_not():
    double = total(lambda k: total(lambda j: k / j))
    assert not is_loose(double)
    assert is_loose(double.args[0])
    assert is_loose(total(lambda k: k).args[0])
    assert not is_loose(x + exact(0).log())


def test_rewriting_goes_from_left_to_right_and_meets_a_shared_part_once():
    seen, unfolded = [], Term("add", x, exact(0))
    root = Term("sub", unfolded, Term("div", y, unfolded))
    assert rewritten(root, lambda node, depth: seen.append((node.value or node.op, depth))) is root
    assert seen == [(each, 0) for each in ("sub", "add", "x", "const", "div", "y")]
