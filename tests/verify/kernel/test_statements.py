"""Each form of statement records what it was given, and refuses what has no meaning."""

import math
from pathlib import Path

import numpy as np
import pytest

from powerproof.verify import array, size
from powerproof.verify.kernel import statements
from powerproof.verify.kernel.domains import Domain, declare
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import (
    Comparison,
    ForAll,
    at_most,
    close,
    coq_theorem,
    exists,
    experiment,
    for_all,
    holds_on,
    parts_of,
    require_closed,
    special_case,
)
from powerproof.verify.kernel.terms import all_of, variable

x, y = variable("x"), variable("y")
X, Y = {"x": (0, 1)}, {"y": (2, 3)}
MODEL = "../../../proofs/Song/Model.v"


def parts(stated, over=X):
    return parts_of(stated, declare(over)[0])


def test_for_all_keeps_only_the_variables_that_are_used():
    statement = for_all(X | Y, lambda x, y: y > 0)
    assert statement.formula is (y > 0)
    assert statement.domain.box == Y
    assert (statement.effort, statement.special, statement.restates) == (1, False, False)
    assert ForAll(Domain(), y > 0).effort == 1


def test_an_inner_for_all_keeps_its_own_settings():
    def body(x):
        inner = for_all(Y, lambda y: x < y, scope="inner", candidates=[1], effort=5)
        return {"inner": inner, "plain": x > 0}

    inner, plain = for_all(X, body, scope="outer", candidates=[2], effort=3).values()
    assert (inner.scope, inner.candidates, inner.effort) == ("inner", [1], 5)
    assert (plain.scope, plain.candidates, plain.effort) == ("outer", [2], 3)
    assert inner.domain.box == X | Y


def test_exists_keeps_its_variables_apart_from_the_inner_ones():
    statement = exists(X, lambda x: for_all(Y, lambda y: x < y), witness={"x": 0})
    assert (statement.domain.box, statement.conditions[""].domain.box) == (X, Y)
    assert statement.witness == {"x": 0}
    assert parts(statement, {"z": (0, 1)}) == {"": statement}
    require_closed(statement)


def test_nested_parts_are_named_by_their_path():
    stated = {"a": {"b": x > 0, "": x > 1}, "": {"c": x > 2}, 0: {"d": x > 3}}
    assert list(parts(stated)) == ["a: b", "a", "c", "0: d"]


def test_a_special_case_marks_every_part():
    marked = special_case({"a": x > 0, "b": {"c": x > 1}}, "K = 2")
    assert [(part.special, part.scope) for part in parts(marked).values()] == [(True, "K = 2")] * 2


def test_a_theorem_s_file_is_found_from_the_caller_s_and_its_checks_serve_it():
    stated = parts(coq_theorem(MODEL, "it'", cross_checks=x > 0, restated=x > 1))
    assert stated["it'"].file == (Path(__file__).parent / MODEL).resolve()
    assert {name: (part.serves, part.restates) for name, part in stated.items()} == {
        "it'": ("", False),
        "restated": ("it'", True),
        "cross-check": ("it'", False),
    }
    assert list(coq_theorem(MODEL, "it")) == ["it"]


def test_a_property_says_what_its_test_s_docstring_says():
    def test(case):
        """It is
        small."""

    assert holds_on(None, test, examples=1).says == "It is small."
    assert holds_on(None, lambda case: True).says == "the test passes"


@pytest.mark.parametrize(
    ("compare", "value", "other", "expected"),
    [
        (at_most, [9, 3, 1], [10, 2, 1], (3, 2)),
        (at_most, [9, -math.inf], 0, (-math.inf, 0)),
        (at_most, [9, 1], [0, math.inf], (1, math.inf)),
        (close, [1, -2], [2, 1], (3, 0)),
        (close, 4 + 4j, 1, (5, 0)),
    ],
)
def test_a_comparison_keeps_the_worst_entry(compare, value, other, expected):
    assert compare(value, other, tolerance=2) == Comparison(*expected, 2)


@pytest.mark.parametrize(
    ("mean_in", "expected"),
    [((1, 2), (1, 2)), ((1, 1), (1, 1)), ((None, 2), (-math.inf, 2)), ((1, None), (1, math.inf))],
)
def test_an_experiment_keeps_its_range(mean_in, expected):
    statement = experiment(list, samples=2, mean_in=mean_in, confidence=0.5)
    assert (statement.low, statement.high) == expected


def design(**changes):
    return experiment(list, **{"samples": 2, "mean_in": (0, 1)} | changes)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: exists(X, lambda x: for_all(X, lambda x: x > 0)), "declared twice"),
        (lambda: parts(exists(X, lambda x: x > 0)), "declared twice"),
        (lambda: parts(exists(Y, lambda y: for_all(X, lambda x: x < y))), "declared twice"),
        (lambda: for_all(X, lambda x: exists(Y, lambda y: x < y)), "only formulas and for_all"),
        (lambda: require_closed(for_all(X, lambda x: x < y)), "y is not declared"),
        (lambda: require_closed(exists(X, lambda x: x < y)), "y is not declared"),
        (lambda: parts(all_of([])), "compares no terms"),
        (lambda: parts({"a: b": x > 0, "a": {"b": x > 1}}), "same name"),
        (lambda: parts(np.True_), "already reduced"),
        (lambda: parts({}), "a claim returns"),
        (lambda: parts(x), "a claim returns"),
        (lambda: coq_theorem(MODEL, "Model.it"), "not the short name"),
        (lambda: coq_theorem("Missing.v", "it"), "no Coq file"),
        (lambda: coq_theorem(__file__, "it"), "no Coq file"),
        (lambda: holds_on(None, bool, examples=0), "at least one example"),
        (lambda: at_most(1j, 0, tolerance=0), "no order"),
        (lambda: at_most(0, 1j, tolerance=0), "no order"),
        (lambda: design(mean_in=(1, 0)), "mean_in must"),
        (lambda: design(mean_in=(None, None)), "mean_in must"),
        (lambda: design(samples=1), "needs samples"),
        (lambda: design(confidence=1), "needs samples"),
        (lambda: design(confidence=0.4), "needs samples"),
        (lambda: design(test="z"), "needs samples"),
    ],
)
def test_a_misuse_is_explained(misuse, advice):
    with pytest.raises(StatementError, match=advice):
        misuse()


def test_the_size_of_a_statement_is_limited(monkeypatch):
    monkeypatch.setattr(statements, "MAX_NODES", 3)
    assert parts(x > 0)[""].formula is (x > 0)
    with pytest.raises(StatementError, match="operations"):
        parts(-x > 0)


@pytest.mark.parametrize("over", [{"K": size(1)}, {"p": array("K", (0, 1))}])
def test_exists_needs_a_fixed_size(over):
    with pytest.raises(StatementError, match="needs a fixed size"):
        exists(over, lambda **_: x > 0)


def test_an_index_must_stay_inside_its_array():
    domain, given = declare({"K": size(1), "p": array("K", (0, 1))})
    with pytest.raises(StatementError, match="outside its axis"):
        require_closed(ForAll(domain, given["p"][1] > 0))
