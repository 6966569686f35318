"""The three kinds of evidence about a statement of any size, genuine and forged."""

import pytest

from powerproof.verify import all_of, array, every, for_all, implies, log, size
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.sized import occasions


def stated(body):
    return for_all({"K": size(1), "p": array("K", (0, 1))}, body)


def at(*powers):
    return [{"K": len(powers)}, {f"p[{k}]": power for k, power in enumerate(powers)}]


def outcome(statement, evidence):
    finding = judge(statement, evidence, lambda solver, goal: True)
    return finding.reason if finding.certificate_rejected else f"{finding.verdict}, {finding.trust}"


def failing(*powers):
    sizes, point = at(*powers)
    return {"fails at": sizes, "there": {"witness": point}}


def proof(step):
    return [["each"], ["known"], ["any index"], ["scalars", [[step]]]]


TRUE, SMALL = stated(lambda K, p: (p >= 0).all()), stated(lambda K, p: p.sum() <= 1)
AT_ONE = {"proof": [["ball"]], "points": [at("1")[1]]}
BY_SOLVER = [["scalars", [["z3"]]]]


def test_a_counterexample_names_its_size():
    assert outcome(SMALL, failing("1", "1")) == "refuted, kernel"
    assert [*judge(SMALL, failing("1", "1")).witness] == ["K", "p[0]", "p[1]"]
    assert "does not break" in outcome(SMALL, failing("1", "0"))
    assert "does not fail" in outcome(SMALL, {"fails at": {"K": 1}, "there": AT_ONE})
    assert "does not fit" in outcome(SMALL, failing("1", "1") | {"proof": []})


def test_a_proof_is_checked_and_says_whether_it_trusts_a_solver():
    assert outcome(TRUE, {"proof": proof("signs"), "examples": [at("0")]}) == "proved, kernel"
    assert outcome(TRUE, {"proof": proof("z3"), "examples": [at("0")]}) == "proved, solver-trusted"
    assert "open" in outcome(TRUE, {"proof": proof("signs")[:2], "examples": [at("0")]})


def test_a_proof_must_also_show_that_the_statement_is_defined():
    undefined = stated(lambda K, p: every(lambda k: log(p[k]) <= 0, K))
    assert "does not apply" in outcome(undefined, {"proof": proof("z3"), "examples": [at("1")]})


@pytest.mark.parametrize(
    ("examples", "result"),
    [
        ([at("1")], "proved"),
        ([], "too few"),
        ([at("0")], "does not meet"),
        ([at("2")], "does not meet"),
        ([at("1", "1")], "does not satisfy"),
        ([at("1")[:1]], "malformed"),
    ],
)
def test_a_proof_needs_a_point_that_meets_the_hypotheses(examples, result):
    statement = stated(lambda K, p: implies(p[0] > 0, p.sum() <= 1))
    assert result in outcome(statement, {"proof": BY_SOLVER, "examples": examples})


def test_proofs_at_some_sizes_only_support():
    evidence = {"holds at": [[{"K": 1}, AT_ONE]], "examples": [at("1")]}
    assert outcome(SMALL, evidence).startswith("supported")
    assert "too few" in outcome(SMALL, evidence | {"examples": []})
    assert "does not fit" in outcome(SMALL, evidence | {"holds at": []})
    broken = [*evidence["holds at"], [{"K": 2}, failing("1", "1")["there"]]]
    assert "not shown to hold" in outcome(SMALL, evidence | {"holds at": broken})


def test_each_implication_needs_its_own_occasion_at_some_index():
    def body(K, p):
        inner = every(lambda k: implies(p[k] > 0, p[k] < 2), K, without=0)
        some = ~every(lambda k: ~(p[k] > 0), K, without=0)
        formula = implies(K > 1, inner & (K > 0) & (K > -1))
        first, second = occasions(formula)
        assert first is ((K > 1) & some)
        assert second is (K > 1)
        return formula

    stated(body)
    (always,) = occasions(all_of([]))
    assert always is all_of([])
