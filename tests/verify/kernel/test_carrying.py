"""A certificate's statement reads back as the one written, and a damaged one is rejected."""

import json
from pathlib import Path

import pytest

from powerproof.verify import array, every, expectation, probability, size, total, uniform
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.carrying import read_node, read_statement, rows_of, write_statement
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.statements import CoqTheorem, exists, experiment, for_all, holds_on
from powerproof.verify.kernel.terms import defined, implies, log, named, pi, variable

X = {"x": (0, 1)}
MARKS = {"scope": "", "special": False, "serves": "", "restates": False}
ROWS = [["var", "x"], ["const", "1/2"], ["lt", 0, 1]]
FOR_ALL = MARKS | {"for all": {"x": ["0", "1"]}, "formula": ROWS}
CONDITION = FOR_ALL | {"for all": {}}
EXISTS = MARKS | {"exists": {"x": [None, None]}, "names": ["a"], "conditions": [CONDITION]}
PROPERTY = MARKS | {"examples": 1, "says": "the test passes"}
DESIGN = {"samples": 3, "mean in": [None, 2.0], "confidence": 0.95, "test": "t", "quantity": "q"}
THEOREM = MARKS | {"coq": "it", "file": "A.v", "assuming": "so", "special": True, "scope": "all"}


@pytest.mark.parametrize(
    ("stated", "data"),
    [
        (lambda: for_all(X, lambda x: x < "1/2"), FOR_ALL),
        (lambda: exists({"x": (None, None)}, lambda x: {"a": x < "1/2"}), EXISTS),
        (lambda: holds_on(None, lambda case: True, examples=1), PROPERTY),
        (lambda: experiment(list, samples=3, mean_in=(None, 2), quantity="q"), MARKS | DESIGN),
        (lambda: CoqTheorem(Path("proofs/A.v"), "it", "so", special=True, scope="all"), THEOREM),
    ],
)
def test_each_form_is_written_and_read_back(stated, data):
    assert write_statement(stated()) == data
    assert write_statement(read_statement(data)) == data


@pytest.mark.parametrize("ends", [(None, 2), (1, None), (2, 2), (1, 2)])
def test_a_formula_and_its_ranges_come_back_the_same(ends):
    def body(x):
        slope = derivative(named("R", log(x) * x**1_000_000), x)
        return implies(defined(slope) & ~(x == pi), (slope > 0) | (x**0 != 2))

    written = for_all({"x": ends}, body)
    read = read_statement(json.loads(json.dumps(write_statement(written))))
    assert read.formula is written.formula
    assert read.domain == written.domain


def test_without_words_a_label_leaves_no_trace():
    plain = for_all(X, lambda x: x + x > 0)
    labelled = for_all(X, lambda x: named("R", x) + x > 0, scope="some")
    assert write_statement(labelled, words=False) == write_statement(plain, words=False)
    assert ["named", 1, "R"] in write_statement(labelled)["formula"]
    assert rows_of(labelled.formula) == write_statement(labelled)["formula"]


def test_a_statement_that_was_read_has_no_code():
    with pytest.raises(Rejected, match="no code"):
        read_statement(PROPERTY).test(0)


def with_rows(*rows):
    """Further rows after x, 1/2 and x < 1/2."""
    return FOR_ALL | {"formula": [*ROWS, *rows]}


def with_term(row):
    return with_rows(row, ["lt", 0, 3])


def with_sizes(sizes=("K",), ends=("0", None), name="K", **shapes):
    ranges = {"x": ["0", "1"], "p": ["0", "1"], "g[0]": ["0", "1"], name: list(ends)}
    return FOR_ALL | {"for all": ranges, "sizes": list(sizes), "shapes": shapes}


def with_range(ends, name="y"):
    return FOR_ALL | {"for all": FOR_ALL["for all"] | {name: ends}}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (None, "missing or malformed"),
        (FOR_ALL | {"special": 0}, "missing or malformed"),
        (MARKS, "statement is malformed"),
        (CONDITION, "x is not declared"),
        (PROPERTY | {"examples": 0}, "statement is malformed"),
        (MARKS | DESIGN | {"samples": 1}, "needs samples"),
        (EXISTS | {"names": [], "conditions": []}, "statement is malformed"),
        (EXISTS | {"names": [1]}, "statement is malformed"),
        (EXISTS | {"conditions": [PROPERTY]}, "statement is malformed"),
        (EXISTS | {"conditions": [CONDITION] * 2}, "statement is malformed"),
        (EXISTS | {"names": ["a", "a"], "conditions": [CONDITION] * 2}, "statement is malformed"),
        (EXISTS | {"conditions": [FOR_ALL]}, "declared twice"),
        (with_range("01"), "range is malformed"),
        (with_range(["0"]), "range is malformed"),
        (with_range(["1", "0"]), "range is empty"),
        (with_range(["0", "1"], "y + 1"), "name"),
        (with_range(["0", "1"], "y[a]"), "name"),
        (FOR_ALL | {"formula": []}, "not a formula"),
        (with_rows(["neg", 0]), "not a formula"),
        (with_rows("not"), "row of its formula is malformed"),
        (with_term(["const", 1]), "row of its formula is malformed"),
        (with_rows(["not", 3]), "no earlier row"),
        (with_rows(["not", -1]), "no earlier row"),
        (with_rows(["not", "2"]), "no earlier row"),
        (with_rows(["and", 2, 9]), "no earlier row"),
        (with_rows(["and", 2, 0]), "where a term belongs"),
        (with_rows(["not", 2, 2]), "where a term belongs"),
        (with_rows(["implies", 2]), "where a term belongs"),
        (with_rows(["lt", 0, 2]), "where a term belongs"),
        (with_rows(["and", 0, 0]), "unknown or malformed"),
        (with_rows(["lt", 0]), "unknown or malformed"),
        (with_rows(["defined", 0, 0]), "unknown or malformed"),
        (with_term(["gamma", 0]), "unknown or malformed"),
        (with_term(["add", 0]), "unknown or malformed"),
        (with_term(["pow", 0, "-1"]), "unknown or malformed"),
        (with_term(["pow", 0, "1000001"]), "unknown or malformed"),
        (with_term(["pow", 0, "0" * 9]), "unknown or malformed"),
        (with_term(["derivative", 0, 1, "x"]), "unknown or malformed"),
        (with_term(["total", 0]), "unknown or malformed"),
        (with_term(["entry", 0]), "unknown or malformed"),
        (with_term(["entry", 1, 0]), "unknown or malformed"),
        (with_term(["bound", 0, "0"]), "unknown or malformed"),
        (with_term(["bound", "-1"]), "unknown or malformed"),
        (with_term(["bound", "0" * 9]), "unknown or malformed"),
        (with_rows(["bound", "0"], ["neg", 0], ["lt", 3, 4]), "bound variable is loose"),
        (with_rows(["every", 2]), "where a term belongs"),
        (with_rows(["every", 2, 0, 2]), "where a term belongs"),
        (with_term(["expectation", 2, 1, "exponential h~0"]), "probability is malformed"),
        (with_term(["expectation", 0, 1, "exponential x"]), "probability is malformed"),
        (with_sizes() | {"sizes": "K"}, "sizes are malformed"),
        (with_sizes() | {"shapes": []}, "sizes are malformed"),
        (with_sizes(["N"]), "exactly once"),
        (with_sizes(["g"]), "exactly once"),
        (with_sizes(["g"], name="g"), "exactly once"),
        (with_sizes(ends=("-1", None)), "whole number upwards"),
        (with_sizes(ends=("1/2", None)), "whole number upwards"),
        (with_sizes(ends=("1", "9")), "whole number upwards"),
        *(
            (with_sizes(p=shape), "shape of an array")
            for shape in ("K", [], ["N"], ["K", 0], ["K", True])
        ),
        (with_sizes(K=["K"]), "shape of an array"),
    ],
)
def test_a_damaged_statement_is_rejected(data, reason):
    with pytest.raises(Rejected, match=reason):
        read_statement(data)


def test_a_variable_may_be_an_array_s_entry():
    statement = read_statement(with_range(["0", "1"], "g[0,12]"))
    assert list(statement.domain.box) == ["x", "g[0,12]"]
    assert statement.formula is (variable("x") < "1/2")


def test_sizes_sums_and_averages_come_back_the_same():
    def body(K, g):
        mean = expectation(lambda h: h * probability(lambda u: u < h, uniform(0, 1)), uniform(1, 2))
        others = every(lambda k: every(lambda j: g[j, 0] <= g[k, 0], K, without=k), K)
        return others | (total(lambda k: g[k, 0], K) <= mean)

    written = for_all({"K": size(0), "g": array(("K", 1), (0, 1))}, body)
    read = read_statement(json.loads(json.dumps(write_statement(written))))
    assert read.formula is written.formula
    assert read.domain == written.domain


def test_an_entry_may_have_one_index():
    assert read_node([["var", "p"], ["const", "0"], ["entry", 0, 1]]).op == "entry"
