"""From Coq's answer, the cross-checks and any prose to a claim's verdict. Coq is not run."""

import pytest

from powerproof.verify import Run, claim, coq_theorem
from powerproof.verify.kernel.carrying import write_statement
from powerproof.verify.kernel.certificates import judge_certificate
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.rules import no_solvers
from powerproof.verify.kernel.theorems import NO_COQ

HOLDS = {"holds": True, "instance": True, "axioms": ["Coq.Logic.Classical_Prop.classic"]}
FAILS = HOLDS | {"holds": False, "instance": False}
CHECKS = {
    "proved": (lambda x: x >= 0, {"proof": [["ball"]], "points": [{"x": "0"}]}),
    "refuted": (lambda x: x > 0, {"witness": {"x": "0"}}),
    "undecided": (lambda x: x >= 0, {"undecided": "no budget"}),
    "error": (lambda x: x >= 0, {"error": "a crash"}),
}


@pytest.fixture
def certificate(tmp_path):
    (tmp_path / "A.v").touch()

    def certificate(answer, **checks):
        def stated(x):
            formulas = {role: CHECKS[kind][0](x) for role, kind in checks.items()}
            return coq_theorem(tmp_path / "A.v", "it", **formulas)

        statements = claim(stated, over={"x": (0, 1)}).statements(Run())
        evidence = {"it": answer} | {
            role.replace("cross_checks", "cross-check"): CHECKS[kind][1]
            for role, kind in checks.items()
        }
        parts = {
            name: {"statement": write_statement(part), "evidence": evidence[name]}
            for name, part in statements.items()
        }
        return {"parts": parts, "faults": {}}

    return certificate


def judged(certificate, argued=False):
    return judge_certificate(certificate, no_solvers, argued=argued)


def outcome(certificate, argued=False):
    overall = judged(certificate, argued).overall
    return f"{overall.verdict} {overall.trust}"


@pytest.mark.parametrize(
    ("answer", "checks", "expected"),
    [
        (HOLDS, {}, "proved coq"),
        (FAILS, {}, "refuted coq"),
        (HOLDS | {"axioms": []}, {}, "proved coq"),
        (HOLDS | {"instance": False}, {"restated": "proved"}, "undecided none"),
        (HOLDS | {"axioms": ["Coq.Floats.PrimFloat.add"]}, {}, "proved coq"),
        (HOLDS | {"axioms": ["Claims.Coq.Floats.add"]}, {}, "error none"),
        (FAILS | {"axioms": ["Coq.Compat.AdmitAxiom.proof_admitted"]}, {}, "error none"),
        (HOLDS | {"axioms": [1]}, {}, "error none"),
        (HOLDS | {"holds": 1}, {}, "error none"),
        (HOLDS, {"cross_checks": "undecided"}, "proved coq"),
        (HOLDS, {"cross_checks": "error"}, "proved coq"),
        (HOLDS, {"restated": "proved"}, "proved coq"),
        (HOLDS, {"cross_checks": "refuted"}, "contradicted kernel"),
        (FAILS, {"cross_checks": "refuted"}, "refuted coq"),
        (FAILS, {"cross_checks": "proved"}, "refuted coq"),
        (FAILS, {"restated": "undecided"}, "refuted coq"),
        (FAILS, {"restated": "proved"}, "error none"),
        (NO_COQ, {}, "undecided none"),
        (NO_COQ, {"cross_checks": "proved"}, "supported kernel"),
        (NO_COQ, {"cross_checks": "refuted"}, "refuted kernel"),
        (NO_COQ, {"restated": "proved", "cross_checks": "undecided"}, "proved kernel"),
        (NO_COQ, {"restated": "proved", "cross_checks": "refuted"}, "refuted kernel"),
    ],
)
def test_a_theorem_with_its_cross_checks(certificate, answer, checks, expected):
    assert outcome(certificate(answer, **checks)) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (HOLDS, "supported argued"),
        (FAILS, "contradicted argued"),
        (NO_COQ, "undecided none"),
        ({"error": "a crash"}, "error none"),
    ],
)
def test_prose_earns_no_rigorous_verdict(certificate, answer, expected):
    assert outcome(certificate(answer), argued=True) == expected


@pytest.mark.parametrize(
    ("answer", "checks", "expected", "met"),
    [
        (HOLDS, {}, "proved", True),
        (HOLDS, {}, "refuted", False),
        (HOLDS, {"cross_checks": "error"}, "proved", False),
        (HOLDS, {"cross_checks": "error"}, "error", False),
        (HOLDS | {"instance": False}, {}, "proved", False),
        ({"error": "a crash"}, {}, "error", True),
        ({"error": "a crash"}, {}, "proved", False),
        (FAILS, {"restated": "proved"}, "error", True),
        (NO_COQ, {}, "proved", True),
        (NO_COQ, {"cross_checks": "proved"}, "refuted", True),
        (NO_COQ, {"cross_checks": "refuted"}, "contradicted", True),
        (NO_COQ, {"cross_checks": "refuted"}, "proved", False),
        (NO_COQ, {"cross_checks": "error"}, "proved", False),
        (NO_COQ, {"restated": "proved"}, "refuted", False),
    ],
)
def test_what_is_as_expected(certificate, answer, checks, expected, met):
    assert judged(certificate(answer, **checks)).meets([expected]) is met


def test_a_planted_fault_must_be_caught(certificate):
    whole = certificate(HOLDS, cross_checks="refuted")
    theorem, refuted = whole["parts"].values()
    for fault, caught in ((refuted, True), (theorem, False), ({"undecided": "not found"}, False)):
        judgement = judged({"parts": {"it": theorem}, "faults": {"planted": fault}})
        assert judgement.caught("planted") is judgement.meets(["proved"]) is caught


@pytest.mark.parametrize(("kind", "expected"), [("error", "error"), ("undecided", "undecided")])
def test_a_claim_that_was_lost_keeps_its_reason(kind, expected):
    assert outcome({"failure": {kind: "why"}}) == f"{expected} none"


def test_a_cross_check_cannot_hide_a_part(certificate):
    parts = certificate(HOLDS, cross_checks="refuted")["parts"]
    for broken in ({"cross-check": parts["cross-check"]}, parts | {"twin": parts["it"]}, {}):
        with pytest.raises(Rejected):
            judged({"parts": broken, "faults": {}})
    parts["cross-check"]["statement"]["serves"] = "another"
    with pytest.raises(Rejected):
        judged({"parts": parts, "faults": {}})


@pytest.mark.parametrize("broken", [{}, None, {"parts": {"it": {"evidence": {}}}, "faults": {}}])
def test_a_malformed_certificate_is_rejected(broken):
    with pytest.raises(Rejected, match="malformed"):
        judged(broken)
