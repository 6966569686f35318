import pytest
from hypothesis import strategies as st
from scipy import stats

from powerproof.verify import (
    exact,
    exists,
    experiment,
    for_all,
    holds_on,
    implies,
    log,
    special_case,
)
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict, weakest

BALL, Z3 = [["ball"]], [["z3"]]
HALVES = [["split", "x", "1/2"], *BALL, *BALL]


def unit(body, ends=(0, 1)):
    return for_all({"x": ends}, body)


def at(*values):
    return [{"x": value} for value in values]


def outcome(statement, evidence):
    finding = judge(statement, evidence, lambda solver, goal: True)
    return "rejected" if finding.certificate_rejected else f"{finding.verdict}, {finding.trust}"


HUNDRED = at(*(f"{n}/100" for n in range(100)))
TRUE, FALSE = unit(lambda x: x >= 0), unit(lambda x: x > 0)
GUARDED = unit(lambda x: implies(x >= 0.5, x >= 0))
TWO_CASES = unit(lambda x: implies(x < 0.5, x >= 0) & implies(x > 0.5, x >= 0))
NESTED = unit(lambda x: implies(x < 0.5, implies(x > 0.25, x >= 0)))
POLE = unit(lambda x: 1 / x > 0)

UNIVERSAL = [
    (TRUE, {"proof": BALL, "points": at("0")}, "proved, kernel"),
    (TRUE, {"proof": Z3, "points": at("0")}, "proved, solver-trusted"),
    (
        TRUE,
        {"proof": [["split", "x", "1/2"], *BALL, *Z3], "points": at("0")},
        "proved, solver-trusted",
    ),
    (TRUE, {"proof": BALL, "points": at(["log", "2"])}, "proved, kernel"),
    (special_case(TRUE, "one size"), {"proof": BALL, "points": at("0")}, "supported, kernel"),
    (TRUE, {"proof": BALL, "points": []}, "rejected"),
    (TRUE, {"proof": BALL, "points": at("2")}, "rejected"),
    (TRUE, {"proof": BALL, "points": at(["var", "x"])}, "rejected"),
    (TRUE, {"proof": BALL, "points": [{"y": "0"}]}, "rejected"),
    (TRUE, {"proof": BALL, "points": ["0"]}, "rejected"),
    (TRUE, {"proof": BALL}, "rejected"),
    (TRUE, {"proof": [], "points": at("0")}, "rejected"),
    (FALSE, {"proof": BALL, "points": at("1")}, "rejected"),
    (FALSE, {"proof": Z3, "points": at("1")}, "rejected"),
    (unit(lambda x: x != 0.1), {"proof": Z3, "points": at("1/10")}, "rejected"),
    (GUARDED, {"proof": BALL, "points": at("1")}, "proved, kernel"),
    (GUARDED, {"proof": BALL, "points": at("0")}, "rejected"),
    (TWO_CASES, {"proof": BALL, "points": at("0", "1")}, "proved, kernel"),
    (TWO_CASES, {"proof": BALL, "points": at("1")}, "rejected"),
    (NESTED, {"proof": BALL, "points": at("1/3")}, "proved, kernel"),
    (NESTED, {"proof": BALL, "points": at("0", "1")}, "rejected"),
    (unit(lambda x: implies(x > 2, True)), {"proof": BALL, "points": at("0")}, "rejected"),
    (FALSE, {"witness": {"x": "0"}}, "refuted, kernel"),
    (special_case(FALSE, "one size"), {"witness": {"x": "0"}}, "refuted, kernel"),
    (FALSE, {"witness": {"x": "1"}}, "rejected"),
    (FALSE, {"witness": {"x": "-1"}}, "rejected"),
    (FALSE, {"witness": {"x": "0"}, "proof": Z3}, "rejected"),
    (POLE, {"witness": {"x": "0"}}, "rejected"),
    (unit(lambda x: (x > 0) & False, (None, None)), {"witness": {"x": ["log", "0"]}}, "rejected"),
    *(
        (
            unit(lambda x, h=hypothesis: implies(h(x), x >= 0)),
            {"proof": proof, "points": at("1")},
            seen,
        )
        for hypothesis, proof, seen in [
            (lambda x: 1 / x > 0, BALL, "rejected"),
            (lambda x: ~(1 / x < 0), BALL, "rejected"),
            (lambda x: (x >= 0) & (1 / x > 0), BALL, "rejected"),
            (lambda x: (x < 0) | (1 / x > 0), BALL, "rejected"),
            (lambda x: (x >= 0) | (1 / x > 0), BALL, "proved, kernel"),
            (lambda x: (x > 0.5) & (1 / x > 0), HALVES, "proved, kernel"),
            (lambda x: 1 / (x + 1) < 0.75, BALL, "proved, kernel"),
        ]
    ),
    (
        unit(lambda x: (x <= 1) & implies(x >= 0, implies(1 / x > 0, x >= 0))),
        {"proof": BALL, "points": at("1")},
        "rejected",
    ),
    (TRUE, {"points": HUNDRED}, "supported, sampled"),
    (TRUE, {"points": HUNDRED[1:]}, "rejected"),
    (TRUE, {"points": HUNDRED[:1] * 100}, "rejected"),
    (TRUE, {"points": at(*(["mul", str(n), ["log", "1"]] for n in range(100)))}, "rejected"),
    (GUARDED, {"points": HUNDRED}, "rejected"),
    (FALSE, {"points": [*HUNDRED, *at("1")]}, "rejected"),
    (POLE, {"points": [*HUNDRED, *at("1")]}, "rejected"),
    (TRUE, {"undecided": "budget spent"}, "undecided, none"),
    (TRUE, {"error": "a crash"}, "error, none"),
    (FALSE, {"undecided": "hidden", "witness": {"x": "0"}}, "refuted, kernel"),
    (FALSE, {"error": "hidden", "witness": {"x": "0"}}, "refuted, kernel"),
    (TRUE, {"verdict": "proved"}, "rejected"),
    (TRUE, None, "rejected"),
]


@pytest.mark.parametrize(("statement", "evidence", "expected"), UNIVERSAL)
def test_evidence_about_all_points(statement, evidence, expected):
    assert outcome(statement, evidence) == expected


@pytest.mark.parametrize(
    ("value", "because", "expected"),
    [
        ("0", BALL, "refuted, kernel"),
        ("0", Z3, "refuted, solver-trusted"),
        ("0", [["cases", ["lt", "0", "1"]], *BALL, *Z3], "refuted, solver-trusted"),
        ("0", [], "rejected"),
        ("1", BALL, "rejected"),
        ("-1", BALL, "rejected"),
    ],
)
def test_a_witness_may_come_with_a_proof_that_the_statement_fails_there(value, because, expected):
    assert outcome(FALSE, {"witness": {"x": value}, "because": because}) == expected


@pytest.mark.parametrize(
    ("ends", "failing"),
    [
        *(((2, 6), value) for value in (2, 3, 4, 5, 6)),
        *(((None, None), value) for value in (-4, 0, 4)),
        ((7, None), 11),
        ((None, -7), -11),
    ],
)
def test_a_solver_s_proof_is_spot_checked_across_the_box(ends, failing):
    point = at(str(failing + 1 if ends[1] is None or failing < ends[1] else failing - 1))
    assert outcome(unit(lambda x: x != failing, ends), {"proof": Z3, "points": point}) == "rejected"


CLOSED = {"proof": [["exact"]], "points": [{}]}
ROOT = exists({"x": (0, 2)}, lambda x: x * x == 2)
BOUND = exists({"c": (0, 5)}, lambda c: {"above": unit(lambda x: x <= c), "small": c < 3})
NONE = exists({"x": (0, 1)}, lambda x: x > 2)


def crossing(near):
    """Where the second term of ROOT, x², passes 2."""
    path = {"x": ["sub", near, ["var", "t0"]]}
    return {"sides that cross": [[1, "2"]], "path": path, "radius": "1/10"}


def bound(c, above, small=CLOSED):
    return {"witness": {"c": c}, "conditions": {"above": above, "small": small}}


@pytest.mark.parametrize(
    ("statement", "evidence", "expected", "catches"),
    [
        (ROOT, {"witness": {"x": ["sqrt", "2"]}, "conditions": {"": CLOSED}}, "proved, kernel", 0),
        (ROOT, {"witness": {"x": "1"}, "conditions": {"": CLOSED}}, "rejected", 0),
        (ROOT, {"witness": {"x": "1"}, "conditions": {}}, "rejected", 0),
        (
            ROOT,
            {"witness": {"x": "1"}, "conditions": {"": {"witness": {}}}},
            "undecided, kernel",
            1,
        ),
        (ROOT, {"witness": {"x": "3"}, "conditions": {"": CLOSED}}, "undecided, kernel", 1),
        (
            ROOT,
            {"witness": {"x": ["log", "0"]}, "conditions": {"": CLOSED}},
            "undecided, kernel",
            0,
        ),
        (BOUND, bound("1", {"proof": BALL, "points": at("0")}), "proved, kernel", 0),
        (BOUND, bound("1", {"proof": Z3, "points": at("0")}), "proved, solver-trusted", 0),
        (BOUND, bound("1", {"points": HUNDRED}), "supported, sampled", 0),
        (BOUND, bound("1", {"undecided": "budget spent"}), "undecided, none", 0),
        (BOUND, bound("0", {"witness": {"x": "1"}}), "undecided, kernel", 1),
        (BOUND, {"impossible": {"proof": Z3, "points": [{"c": "4"}]}}, "rejected", 0),
        (NONE, {"impossible": {"proof": BALL, "points": at("0")}}, "refuted, kernel", 1),
        (NONE, {"impossible": {"points": HUNDRED}}, "rejected", 0),
        (ROOT, {"possible": {"crossing": crossing("7/5")}}, "proved, kernel", 0),
        (ROOT, {"possible": {"crossing": crossing("1")}}, "rejected", 0),
        (ROOT, {"possible": {"points": HUNDRED}}, "rejected", 0),
        (ROOT, {"impossible": {"proof": BALL, "points": at("0")}}, "rejected", 0),
    ],
)
def test_evidence_about_some_point(statement, evidence, expected, catches):
    assert outcome(statement, evidence) == expected
    assert judge(statement, evidence).catches_fault == bool(catches)


def observed(cases, value=1.0, limit=0.5, tolerance=0.5):
    worst = {"value": value, "limit": limit, "tolerance": tolerance}
    return {"cases": list(cases), "worst": worst}


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (observed("abc"), "supported, sampled"),
        (observed("abb"), "undecided, sampled"),
        ({"cases": [], "worst": None}, "undecided, sampled"),
        (observed("a", value=1.01), "contradicted, sampled"),
        (observed("abc", value="non-finite"), "error, sampled"),
        (observed("abc", tolerance=float("inf")), "error, sampled"),
        (observed("abc", value="0"), "rejected"),
        (observed([1, 2, 3]), "rejected"),
        ({"cases": list("abc"), "worst": None}, "rejected"),
        ({"proof": BALL, "points": at("0")}, "rejected"),
    ],
)
def test_evidence_about_code(evidence, expected):
    statement = holds_on(st.integers(), bool, examples=6)
    assert outcome(statement, evidence) == expected
    assert judge(statement, evidence).catches_fault == expected.startswith("contradicted")


def measured(values, mean_in, unfinished="", samples=None, **design):
    statement = experiment(list, samples=samples or len(values), mean_in=mean_in, **design)
    return judge(statement, {"values": values, "unfinished": unfinished})


def test_the_interval_is_student_s():
    values = [1.0, 2.5, 2.0, 4.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert measured(values, (0, None), confidence=0.9).interval == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 1, 6, 7])
def test_the_interval_of_a_proportion_is_exact(hits):
    found = measured([1.0] * hits + [0.0] * (7 - hits), (0.5, None), test="proportion")
    assert found.interval == pytest.approx(tuple(stats.binomtest(hits, 7).proportion_ci()))


@pytest.mark.parametrize(
    ("values", "mean_in", "unfinished", "expected"),
    [
        ([0.9, 1.0, 1.1], (0.5, 1.5), "", "supported"),
        ([0.9, 1.0, 1.1], (0.5, 1.5), "still rising", "supported"),
        ([1.0, 1.0], (1, 1), "", "supported"),
        ([0.9, 1.0, 1.1], (1, None), "", "undecided"),
        ([0.9, 1.0, 1.1], (None, 1), "", "undecided"),
        ([0.9, 1.0, 1.1], (2, None), "", "contradicted"),
        ([0.9, 1.0, 1.1], (None, 0), "", "contradicted"),
        ([0.9, 1.0, 1.1], (2, None), "still rising", "undecided"),
        ([0.9, "non-finite"], (0, None), "", "error"),
    ],
)
def test_an_experiment_is_judged_by_its_interval(values, mean_in, unfinished, expected):
    assert measured(values, mean_in, unfinished).verdict == expected


def test_an_interval_that_only_touches_the_range_contradicts_nothing():
    low, high = measured([0.9, 1.0, 1.1], (0, None)).interval
    assert measured([0.9, 1.0, 1.1], (high, None)).verdict == "undecided"
    assert measured([0.9, 1.0, 1.1], (None, low)).verdict == "undecided"


def test_an_experiment_keeps_the_design_fixed_beforehand():
    assert measured([1.0, 2.0], (0, None), samples=3).certificate_rejected
    assert measured([1.0, 0.5], (0, None), test="proportion").certificate_rejected


def test_a_claim_is_as_strong_as_its_weakest_part():
    proved, solver = Finding(Verdict.PROVED, Trust.KERNEL), Finding(Verdict.PROVED, Trust.SOLVER)
    case, sampled = (Finding(Verdict.SUPPORTED, trust) for trust in (Trust.KERNEL, Trust.SAMPLED))
    refuted, by_solver = (Finding(Verdict.REFUTED, trust) for trust in (Trust.KERNEL, Trust.SOLVER))
    for parts, expected in [
        ([proved, solver], solver),
        ([proved, case, sampled], sampled),
        ([sampled, by_solver, refuted, proved], refuted),
    ]:
        found = weakest(parts)
        assert (found.verdict, found.trust) == (expected.verdict, expected.trust)


def test_a_constant_statement_needs_no_variables():
    assert outcome(for_all({}, lambda: log(2) < exact("7/10")), CLOSED) == "proved, kernel"
