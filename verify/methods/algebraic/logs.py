"""Comparisons with logs and exponentials in them, made algebraic by merging and by tangents."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from powerproof.verify.kernel.algebra import Ratio
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term
from powerproof.verify.methods.algebraic.polynomials import coefficients, degree, unknowns, whole
from powerproof.verify.methods.algebraic.reading import Reading
from powerproof.verify.methods.algebraic.setting import Lemma, Shown
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_POWERS = 24
MAX_COMPARED = 3
_LOG_BOUNDS: list[Callable[[Term], tuple[Term, Formula]]] = [
    lambda z: (1 - 1 / z, z > 0),
    lambda z: (2 * (z - 1) / (z + 1), z >= 1),
    lambda z: ((z - 1 / z) / 2, (z > 0) & (z <= 1)),
    lambda z: (2 * (1 - (1 / z).sqrt()), z > 0),
    lambda z: (3 * (1 - (1 / z).cbrt()), z > 0),
]
"""Lower bounds on log z, each with where it holds."""


class _Merged(NamedTuple):
    """The gap is scale * (log(product) + rest)."""

    scale: Shown
    product: Term
    rest: Term


def merging_logs(reading: Reading, comparison: Formula) -> Tactic | None:
    """For logs whose coefficients are in constant ratios, which make one log of a product."""
    merged = _merged(reading, comparison)
    if merged is None:
        return None
    search, (scale, product, rest), op = reading.search, merged, comparison.op
    logarithm = product.log()
    if rest is ZERO:
        lemma = Formula(op, ONE, product)
        tactic = reading.tactic(lemma)
        return tactic and search.closing(scale * Shown(logarithm, True, ((lemma, tactic),)))
    if op == "eq" or _is_an_instance(comparison):
        return None
    shown = _by_a_bound(reading, product, rest, op) or _by_a_series(reading, product, rest, op)
    return search.closing(scale * shown) if shown else None


def _merged(reading: Reading, comparison: Formula) -> _Merged | None:
    top, bottom = reading.ratio(comparison.args[1] - comparison.args[0])
    setting = reading.setting
    logs = [p for p in sorted(unknowns(top)) if setting.meanings[p].op == "log"]
    varying = [place for place in logs if setting.meanings[place].free]
    if not varying or any(degree(top, p) > 1 or degree(bottom, p) > 0 for p in varying):
        return None
    common, shares = coefficients(top, varying[0])[1], {}
    for place in logs:
        slope = coefficients(top, place)[1]
        share = slope.leading_coefficient() / common.leading_coefficient()
        if slope == share * common and not unknowns(slope) & {*varying, place}:
            shares[place] = share
        elif place in varying:
            return None
    unit = ONE.value * math.gcd(*(int(s.p) for s in shares.values()))
    unit /= math.lcm(*(int(share.q) for share in shares.values()))
    if sum(map(abs, shares.values())) / unit > MAX_POWERS:
        return None
    rest = top - common * sum(share * setting.ring.gen(p) for p, share in shares.items())
    for sign in (1, -1):
        size = sign * unit * common
        above = reading.search.quotient(whole(size), setting, "lt")
        if not above and rest.is_zero() and comparison.op == "le":
            above = reading.search.show(size, setting)
        if not above:
            continue
        below = reading.search.signed(bottom, setting, "lt")
        if not below:
            return None
        powers = {p: sign * below[0] * share / unit for p, share in shares.items()}
        factors = [setting.meanings[p].args[0] ** abs(power) for p, power in powers.items()]
        sides = [
            math.prod(
                (f for f, n in zip(factors, powers.values(), strict=True) if side * n > 0),
                start=ONE,
            )
            for side in (1, -1)
        ]
        for lemma in dict(above.lemmas).items() if not rest.is_zero() else ():
            reading.have(*lemma)
        remaining = setting.term(below[0] * rest) / above.term if not rest.is_zero() else ZERO
        return _Merged(above / below[1], sides[0] / sides[1], remaining)
    return None


def _by_a_bound(reading: Reading, product: Term, rest: Term, op: str) -> Shown | None:
    """That 0 `op` log(product) + rest, with an algebraic bound on the log."""
    for bound, where in (each(product) for each in _LOG_BOUNDS):
        needed = Formula(op, ZERO, bound + rest)
        ranged = _lemmas(reading, where)
        if ranged and reading.defines(needed) and (shown := reading.shown(needed)):
            lemma = bound <= product.log(), instance(reading.search.prover, product)
            return (shown + Shown(product.log() - bound)).after([*ranged, lemma])
    return None


def _by_a_series(reading: Reading, product: Term, rest: Term, op: str) -> Shown | None:
    """The same, with exp(rest) bounded by the start of its series."""
    ranged = _lemmas(reading, rest >= 0) or []
    for order in (2, 3, 4) if ranged else ():
        series = sum((rest**k / math.factorial(k) for k in range(1, order + 1)), ONE)
        needed = Formula(op, ONE, product * series)
        if tactic := reading.tactic(needed):
            lemma = series.log() <= rest, instance(reading.search.prover, rest)
            both = (product * series).log() + (rest - series.log())
            return Shown(both, op == "lt", (*ranged, lemma, (needed, tactic)))
    return None


def _lemmas(reading: Reading, formula: Formula) -> list[Lemma] | None:
    parts = formula.args if formula.op == "and" else [formula]
    found = [(part, reading.tactic(part)) for part in parts]
    return [(part, t) for part, t in found if t] if all(t for _, t in found) else None


def instance(prover: Proving, term: Term, depth: int = 2) -> Tactic:
    """For a conclusion that is about one term: name it, and keep only what is known of it."""

    def alone(goal: Goal) -> Proof | None:
        names = goal.conclusion.free
        kept = [at for at, h in enumerate(goal.hypotheses) if h.free and h.free <= names]
        return prover.by(["keep", kept], goal, prover.at_depth(depth))

    def tactic(goal: Goal) -> Proof | None:
        return prover.by(["name", fresh(goal), term], goal, prover.evident, alone)

    return tactic


def _is_an_instance(comparison: Formula) -> bool:
    """Whether it may be one of the bounds that are used here, which cannot prove themselves."""
    return len(comparison.free) == 1 and min(comparison.free).startswith("$")


def fresh(goal: Goal) -> str:
    return next(name for n in itertools.count() if (name := f"${n}") not in goal.box)


def with_a_tangent(reading: Reading, comparison: Formula) -> Tactic | None:
    """With one more fact: that a log lies below its tangent at another, or an exponential above."""
    top = reading.ratio(comparison.args[1] - comparison.args[0]).top
    for lemma, justify in () if _is_an_instance(comparison) else _tangents(reading, top):
        fact = reading.fact(lemma) if reading.defines(lemma) else None
        shown = fact and reading.shown(comparison, fact)
        if shown and (tactic := justify()):
            return reading.search.closing(shown.after([(lemma, tactic)]))
    return None


def _tangents(
    reading: Reading, top: Ratio
) -> Iterator[tuple[Formula, Callable[[], Tactic | None]]]:
    atoms = [reading.setting.meanings[place] for place in sorted(unknowns(top))]
    logs, exps = ([a for a in atoms if a.op == op and a.free] for op in ("log", "exp"))
    if len(logs) + len(exps) > MAX_COMPARED:
        return
    points = [*((log.args[0], log) for log in logs), (ONE, ZERO)]
    for (x, log_x), (y, log_y) in itertools.permutations(points, 2):
        lemma = log_x - log_y <= x / y - 1
        yield lemma, lambda lemma=lemma: merging_logs(reading, lemma)  # type: ignore[misc]
    points = [*((exp.args[0], exp) for exp in exps), (ZERO, ONE)]
    for (x, exp_x), (y, exp_y) in itertools.permutations(points, 2):
        step = x - y
        basic = (1 + step <= step.exp(), instance(reading.search.prover, step))
        shown = Shown(exp_y * (step.exp() - (1 + step)), lemmas=(basic,))
        yield exp_y * (1 + step) <= exp_x, lambda shown=shown: reading.search.closing(shown)  # type: ignore[misc]
