"""Each rule for sums is tried on small cases, by an evaluator that shares no code with it."""

import itertools
import math
import operator
from fractions import Fraction

import pytest

from powerproof.verify import (
    all_of,
    any_of,
    array,
    every,
    implies,
    log,
    product,
    size,
    total,
)
from powerproof.verify.kernel.carrying import rows_of
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.indices import over
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.rules import no_solvers
from powerproof.verify.kernel.sized_rules import (
    Scalars,
    Sequent,
    check_sized_proof,
    reduced,
    swapped,
    well_defined,
)
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, defined, variable

DOMAIN, NAMES = declare(
    {"K": size(0), "N": size(0), "x": (0, 1), "p": array("K", (-1, 2)), "q": array("K", (0, 2))}
)
K, N, x, p, q = NAMES.values()
LE, LT, EQ = (Formula(op, ZERO, ZERO) for op in ("le", "lt", "eq"))
SIGNS = ["scalars", [["signs"]]]
OPERATIONS = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "lt", "le", "ne")},
    "eq": lambda a, b: abs(a - b) < 1e-9,
    "log": lambda a: math.log(a) if a > 0 else 7,
    "and": lambda *parts: all(parts),
    "implies": lambda a, b: not a or b,
}


def value(node, model, bound=()):
    def of(*nodes):
        return [value(each, model, bound) for each in nodes]

    match node.op:
        case "const":
            return Fraction(str(node.value))
        case "var":
            return model[node.value]
        case "bound":
            return bound[node.value]
        case "entry":
            entries, index = of(*node.args)
            return entries[int(index) % len(entries)]
        case "total" | "product" | "every":
            count, *left_out = of(*node.args[1:])
            indices = (i for i in range(math.floor(count)) if i not in left_out)
            combine = {"total": sum, "product": math.prod, "every": all}[node.op]
            return combine(value(node.args[0], model, (i, *bound)) for i in indices)
    return OPERATIONS[node.op](*of(*node.args))


def lemma(rule, *nodes):
    """What the rule asks for, and what it gives."""
    needed, gained = reduced(Sequent(DOMAIN, x > 0), [rule, *map(rows_of, nodes)])
    assert gained.conclusion is (x > 0)
    assert not needed.hypotheses
    return needed.conclusion, all_of(gained.hypotheses)


def model(K=2, N=1, p=(1, 2, 1), q=(2, 1, 2)):
    return {"K": K, "N": N, "x": Fraction(1, 2), "p": p, "q": q}


MODELS = [
    model(*each)
    for each in itertools.product(range(3), range(3), [(1, 2, -1), (0, 1, 2), (-1, -1, 0)])
]
ONES = total(lambda k: 1, K - 1)
POSITIVE = every(lambda k: p[k] > 0, K)
RISING = every(lambda k: p[k] >= 1, K)
OFF_DIAGONAL = total(lambda k: total(lambda j: p[k] * q[j], N + 1, without=(k, 0)), K, without=1)

# Each use of a rule, with a case for each premise in which only that fails, and so does the result.
RULES = [
    (("have", p[0] > 0), [model(p=[0])]),
    (("have", p[K] + q[N] > x), [model(p=[0], q=[0])]),
    (("at index", POSITIVE, N), [model(p=[1, 0]), model(N=2, p=[1, 1, 0])]),
    (("at index", POSITIVE, N - 1), [model(N=0, p=[1, 1, 0])]),
    (("at index", every(lambda k: p[k] > 0, K, without=1), N), [model(p=[1, 0])]),
    (("induction", RISING, N), [model(p=[0]), model(p=[1, 1, 0]), model(K=0, p=[0, 1])]),
    (("induction", RISING, N - 1), [model(N=0, K=1, p=[0, 0, 1])]),
    (("term by term", LE, ONE, q.sum(), -x, p.sum()), [model(p=[2], q=[0])]),
    (("term by term", LT, x, p.sum()), [model(K=0), model(p=[0])]),
    (("term by term", LT, x, total(lambda k: p[k], K, without=0)), [model(K=1)]),
    (("term by term", EQ, ONE, p.sum()), [model()]),
    (("swap", OFF_DIAGONAL), []),
    (("swap", total(lambda k: total(lambda j: p[k] * q[j], N), K)), []),
    (("count", ONES), [model(K=0)]),
    (("empty", total(lambda k: p[k], K - 1)), [model(K=2)]),
    (("empty", product(lambda k: q[k], K - 1)), [model(K=2)]),
    (("single out", p.sum(), N), [model(N=2)]),
    (("single out", q.prod(), N - 1), [model(N=0)]),
    (("single out", total(lambda k: q[k], K, without=0), N), [model(N=0)]),
    (("last", q.prod(), N), [model(K=3)]),
    (("last", q.sum(), K - 1), [model(K=0)]),
    (("last", total(lambda k: q[k], K, without=0), K - 1), [model(K=1)]),
    (("whole numbers", N, K), [model(K=1)]),
    (("logs", p.prod()), [model(p=[-1]), model(p=[0])]),
    (("factor by factor", p.prod(), q.prod()), [model(p=[-1], q=[0]), model(p=[2], q=[1])]),
    (("factor by factor", ONE, p.prod()), [model(p=[0])]),
    (("factor by factor", p.prod(), ONE), [model(p=[2]), model(p=[-1, 1])]),
]


@pytest.mark.parametrize(("step", "failures"), RULES, ids=[step[0] for step, _ in RULES])
def test_a_rule_is_sound_and_needs_each_premise(step, failures):
    needed, gained = lemma(*step)
    met = [each for each in MODELS if value(needed, each)]
    assert met
    assert all(value(gained, each) for each in met)
    for each in failures:
        assert not value(gained, each)
        assert not value(needed, each)


def test_the_rules_ask_no_more_and_give_no_less_than_they_should():
    expected = {
        ("count", ONES): (K - 1 >= 0, ONES == K - 1),
        ("empty", p.sum()): (K <= 0, p.sum() == 0),
        ("whole numbers", N, K): (N < K, N + 1 <= K),
        ("induction", RISING, N): (
            all_of([N >= 0, N <= K, p[N] >= 1])
            & every(lambda n: implies((n >= N) & (p[n] >= 1), p[n + 1] >= 1), K),
            p[K] >= 1,
        ),
        ("term by term", LT, x, p.sum()): (
            every(lambda k: x * p[k] > 0, K) & (total(lambda k: 1, K) > 0),
            x * p.sum() > 0,
        ),
        ("logs", p.prod()): (POSITIVE, (p.prod() > 0) & (log(p.prod()) == log(p).sum())),
        ("factor by factor", p.prod(), q.prod()): (
            every(lambda k: (p[k] >= 0) & (p[k] <= q[k]), K),
            (p.prod() >= 0) & (p.prod() <= q.prod()),
        ),
    }
    for step, formulas in expected.items():
        assert [*map(id, lemma(*step))] == [*map(id, formulas)]
    columns = total(lambda j: total(lambda k: p[k] * q[j], K, without=(1, j)), N + 1, without=0)
    assert swapped(OFF_DIAGONAL) is columns


@pytest.mark.parametrize(
    "step",
    [
        ("have", x),
        ("have", variable("unknown") > 0),
        ("have", x > 0, x > 0),
        ("have", Term("bound", value=0) > 0),
        ("have", Term("entry", x + 1, ZERO) > 0),
        ("at index", POSITIVE, x),
        ("at index", POSITIVE, K / 2),
        ("at index", p.sum(), K),
        ("induction", RISING, x),
        ("induction", over("every", lambda k: p[k] > 0, x), ZERO),
        ("induction", every(lambda k: p[k] > 0, K, without=1), ZERO),
        ("term by term", LE),
        ("term by term", LE, variable("unknown"), p.sum()),
        ("term by term", LE, ONE, p.sum(), x > 0, q.sum()),
        ("term by term", LE, ONE, p.sum(), ONE),
        ("term by term", LE, x > 0, p.sum()),
        ("term by term", LE, ONE, p.prod()),
        ("term by term", LE, ONE, p.sum(), ONE, q.prod()),
        ("term by term", LE, ONE, p.sum(), ONE, total(lambda k: p[k], N)),
        ("term by term", LE, ONE, p.sum(), ONE, total(lambda k: p[k], K, without=0)),
        ("term by term", Formula("ne", ZERO, ZERO), ONE, p.sum()),
        ("swap", p.sum()),
        ("swap", total(lambda k: product(lambda j: p[j], K), K)),
        ("swap", total(lambda k: total(lambda j: p[j], k), K)),
        ("swap", total(lambda k: total(lambda j: p[j], K, without=k + 1), K)),
        ("count", p.sum()),
        ("count", over("total", lambda k: ONE, x)),
        ("count", total(lambda k: 1, K, without=0)),
        ("single out", p.sum(), x),
        ("last", p.sum(), x),
        ("whole numbers", x, K),
        ("whole numbers", K, x),
        ("logs", p.sum()),
        ("factor by factor", ONE, ONE),
        ("factor by factor", p.sum(), q.sum()),
        ("factor by factor", p.prod(), product(lambda k: q[k], N)),
        ("guess", x > 0),
        ("known",),
        ("assume",),
        ("each",),
        ("any index",),
    ],
    ids=lambda step: step[0],
)
def test_a_step_that_does_not_fit_is_rejected(step):
    with pytest.raises(Rejected):
        lemma(*step)


def test_taking_a_conclusion_apart():
    (assumed,) = reduced(Sequent(DOMAIN, implies((x > 0) & (K > 0), POSITIVE)), ["assume"])
    assert assumed.conclusion is POSITIVE
    assert all_of(assumed.hypotheses) is ((x > 0) & (K > 0))
    assert reduced(assumed.showing((K > 0) & (x > 0)), ["known"]) == []
    assert reduced(assumed.showing(K > 0), ["known"]) == []
    with pytest.raises(Rejected):
        reduced(assumed.showing((K > 0) & (x > 1)), ["known"])

    (first,) = reduced(assumed, ["any index"])
    (second,) = reduced(first.showing(POSITIVE), ["any index"])
    k, j = (each.conclusion.args[1].args[1] for each in (first, second))
    assert k is not j
    assert second.is_whole(k)
    assert tuple(first.domain.box[k.value]) == (0, ABOVE)
    assert all_of(first.hypotheses[2:]) is ((k >= 0) & (k + 1 <= K))


def test_a_proof_must_close_each_goal_and_no_more():
    both = Sequent(DOMAIN, (x >= 0) & (q >= 0).all())
    proof = [["each"], SIGNS, ["any index"], SIGNS]
    check_sized_proof(both, proof, no_solvers)
    for wrong in (proof[:2], [*proof, SIGNS], tuple(proof), [["each"], SIGNS, SIGNS], [7]):
        with pytest.raises(Rejected):
            check_sized_proof(both, wrong, no_solvers)


def test_as_scalars_entries_keep_their_ranges_and_sums_have_none():
    parts = [
        p[K - 1],
        p[K - 2 + 1],
        p[K],
        q[K - 1],
        p[x / 2],
        p[x / 3],
        q.sum(),
        Term("entry", x, K),
    ]
    view = Scalars(Sequent(DOMAIN, POSITIVE, tuple(part > 1 for part in parts)))
    names = [view.of(part).value for part in parts]
    assert names[0] == names[1]
    assert len(set(names)) == len(parts) - 1
    start = Scalars(Sequent(DOMAIN, all_of(part > 1 for part in parts))).goal
    ranges = [tuple(start.box[each.args[1].value]) for each in start.conclusion.args]
    assert ranges[2:] == [(-1, 2), (0, 2), (-1, 2), (-1, 2), (BELOW, ABOVE), (BELOW, ABOVE)]
    assert view.goal.conclusion is (variable("part 0") > 0)
    assert len(view.goal.hypotheses) == len(parts)


LOGS = log(p).sum()
EACH_LOG = every(lambda k: defined(log(p[k])), K)
A, B = log(x) > 0, 1 / x > 0


@pytest.mark.parametrize(
    ("formula", "needed"),
    [
        (p.sum() > 0, all_of([])),
        (LOGS > 0, EACH_LOG),
        (1 / LOGS > 0, EACH_LOG & defined(1 / LOGS)),
        (
            every(lambda k: log(p[k]) > 0, K, without=0),
            every(lambda k: defined(log(p[k])), K, without=0),
        ),
        (~A, defined(log(x))),
        (implies(x > 0, A), implies(x > 0, defined(log(x)))),
        (implies(A, x > 0), defined(log(x))),
        (A & B, defined(log(x)) & implies(A, defined(1 / x))),
        (A & (x > 0), implies(x > 0, defined(log(x)))),
        (any_of([A, x <= 0]), implies(~(x <= 0), defined(log(x)))),
    ],
)
def test_what_must_be_defined(formula, needed):
    def bare(each):
        return all_of(map(bare, each.args)) if each.op == "and" else each

    assert bare(well_defined(formula)) is bare(needed)
