"""The forms of statement: for all, there exists, a Coq theorem, a property, and an experiment."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import Domain, Over, declare
from powerproof.verify.kernel.indices import require_in_range
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    MAX_NODES,
    RELATIONS,
    AnySize,
    Formula,
    as_formula,
    ordered,
)

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Values: TypeAlias = Mapping[str, Any]
"""A number, a term without variables, or a nested list of them, for each declared name."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Scoped:
    scope: str = ""
    special: bool = False
    """Whether this is one case of a wider claim, which a proof of it only supports."""
    serves: str = ""
    """The name of the Coq theorem that this is a cross-check or a restatement of."""
    restates: bool = False


@dataclass(frozen=True, eq=False)
class ForAll(_Scoped):
    domain: Domain
    formula: Formula
    candidates: Sequence[Values] | Callable[[], Sequence[Values]] = ()
    effort: int = 1


@dataclass(frozen=True, eq=False)
class Exists(_Scoped):
    domain: Domain
    conditions: Mapping[str, ForAll]
    witness: Values | Callable[[], Values] | None = None


@dataclass(frozen=True, eq=False)
class Property(_Scoped):
    strategy: "SearchStrategy[Any]"
    test: Callable[[Any], Any]
    examples: int
    says: str


@dataclass(frozen=True)
class Measurement:
    """What an experiment's `measure` may return: `Measurement(rates, unfinished="why")`."""

    values: Iterable[float]
    unfinished: str = ""
    """Why the values may still improve. A miss is then undecided, and not contradicted."""


@dataclass(frozen=True, eq=False)
class Experiment(_Scoped):
    measure: Callable[[], Iterable[float] | Measurement]
    samples: int
    low: float
    high: float
    confidence: float
    test: Literal["t", "proportion"]
    quantity: str


@dataclass(frozen=True, eq=False)
class CoqTheorem(_Scoped):
    file: Path
    name: str
    assuming: str


Statement: TypeAlias = ForAll | Exists | CoqTheorem | Property | Experiment
Stated: TypeAlias = Formula | Statement | Mapping[str, Any]
"""What a claim returns: a formula, a statement, or a dict of named parts."""


@dataclass(frozen=True)
class Comparison:
    """What `at_most` and `close` return. It fails if value > limit + tolerance, in floats."""

    value: float
    limit: float
    tolerance: float


def for_all(
    over: Over,
    body: Callable[..., Formula | Mapping[str, Formula]],
    *,
    scope: str = "",
    candidates: Sequence[Values] | Callable[[], Sequence[Values]] = (),
    effort: int = 1,
) -> ForAll | dict[str, ForAll]:
    """`body` holds at every point of `over`.

    `candidates` are points to try first, as counterexamples or as points that meet the hypotheses.
    `effort` multiplies the work budgets. A body that returns named formulas gives named parts.

    >>> statement = for_all({"snr": (0, None)}, lambda snr: log(1 + snr) <= snr)
    """
    domain, variables = declare(over)
    parts = {
        name: replace(
            part,
            scope=part.scope or scope,
            candidates=part.candidates or candidates,
            effort=max(part.effort, effort),
        )
        for name, part in _only_for_all(parts_of(body(**variables), domain)).items()
    }
    return parts.get("", parts)


def exists(
    over: Over,
    body: Callable[..., Stated],
    *,
    witness: Values | Callable[[], Values] | None = None,
    scope: str = "",
) -> Exists:
    """Some point of `over` meets `body`: a formula, a `for_all`, or a dict of those.

    The engine searches for the point unless `witness` gives it, or is a function that computes it.

    >>> statement = exists({"snr": (0, 10)}, lambda snr: log(1 + snr) > 2, witness={"snr": 7})
    """
    domain, variables = declare(over)
    if domain.sizes or domain.shapes:
        raise StatementError(
            "exists needs a fixed size: declare array(3, ...) and count to 3; "
            "a for_all inside it may have any size"
        )
    conditions = _only_for_all(parts_of(body(**variables), Domain()))
    for condition in conditions.values():
        domain.joined(condition.domain)
    return Exists(domain, conditions, witness, scope=scope)


def coq_theorem(
    file: str | Path,
    name: str,
    *,
    cross_checks: Stated | None = None,
    restated: Stated | None = None,
    assuming: str = "",
    scope: str = "",
) -> Stated:
    """The Coq statement `name`, settled in `file`: `coq_theorem("Jain.v", "at_most_one")`.

    A relative path starts at the calling file's folder. `name` is a theorem, or a proposition
    with a proof called `name_holds` or `name_fails`; docs/coq.md has the details.

    `cross_checks` test special cases. They can contradict the theorem and never weaken it, and
    without Coq they earn at most `supported`. `restated` is the whole theorem in the engine's own
    terms, and decides the verdict without Coq. `assuming` names a hypothesis of the theorem that
    is taken on trust, to be shown beside the verdict.
    """
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_']*", name):
        raise StatementError(f"{name!r} is not the short name of a Coq statement")
    path = (Path(sys._getframe(1).f_globals.get("__file__", "")).parent / file).resolve()
    if path.suffix != ".v" or not path.is_file():
        raise StatementError(f"there is no Coq file {path}")
    parts: dict[str, Stated] = {name: CoqTheorem(path, name, assuming, scope=scope)}
    for role, stated in {"restated": restated, "cross-check": cross_checks}.items():
        if stated is not None:
            parts[role] = _marked(stated, serves=name, restates=role == "restated")
    return parts


def special_case(stated: Stated, scope: str) -> Stated:
    """One case of a wider claim: a proof only supports the claim, but a witness refutes it.

    For example, `special_case(p[0] + p[1] <= 2, "K = 2")`.
    """
    return _marked(stated, scope=scope, special=True)


def _marked(stated: Stated, **marks: Any) -> Stated:
    if isinstance(stated, Mapping):
        return {name: _marked(part, **marks) for name, part in stated.items()}
    return replace(parts_of(stated, Domain())[""], **marks)


def holds_on(
    strategy: "SearchStrategy[Any]",
    test: Callable[[Any], Any],
    *,
    examples: int = 100,
    scope: str = "",
) -> Property:
    """A property of running code, over examples that a hypothesis strategy draws.

    `test` returns `at_most(...)`, `close(...)`, a bool or a list of those, or None to skip.

    >>> from hypothesis.strategies import floats
    >>> statement = holds_on(floats(0, 1), lambda x: at_most(x * x, x, tolerance=0))
    """
    if examples < 1:
        raise StatementError("a property needs at least one example")
    says = " ".join((test.__doc__ or "the test passes").split())
    return Property(strategy, test, examples, says, scope=scope)


def at_most(value: Any, limit: Any, *, tolerance: float) -> Comparison:
    """value <= limit + tolerance. For arrays, the entry that comes closest to failing.

    A test of `holds_on` returns it: `at_most(rate, optimum, tolerance=1e-9)`.
    """
    if np.iscomplexobj(value) or np.iscomplexobj(limit):
        raise StatementError(
            "complex numbers have no order: compare abs(...) or .real, or use close"
        )
    values, limits = np.broadcast_arrays(np.asarray(value, float), np.asarray(limit, float))
    finite = np.isfinite(values) & np.isfinite(limits)
    worst = np.argmax(values - limits) if finite.all() else np.argmin(finite)
    return Comparison(float(values.flat[worst]), float(limits.flat[worst]), float(tolerance))


def close(value: Any, target: Any, *, tolerance: float) -> Comparison:
    """|value - target| <= tolerance, for every entry, real or complex.

    A test of `holds_on` returns it: `close(ours, reference, tolerance=1e-9)`.
    """
    with np.errstate(invalid="ignore"):
        error = np.abs(np.asarray(value, complex) - np.asarray(target, complex))
    return at_most(error, 0, tolerance=tolerance)


def experiment(
    measure: Callable[[], Iterable[float] | Measurement],
    *,
    samples: int,
    mean_in: tuple[float | None, float | None],
    confidence: float = 0.95,
    test: Literal["t", "proportion"] = "t",
    quantity: str = "the measured value",
    scope: str = "",
) -> Experiment:
    """The mean of what `measure` samples lies in a range, by a test fixed before it runs.

    `measure` returns `samples` independent values: any reals for Student's t, or 0 and 1 for the
    exact binomial interval of "proportion".

    >>> from numpy.random import default_rng
    >>> statement = experiment(lambda: default_rng(0).random(50), samples=50, mean_in=(0.3, None))
    """
    low = -math.inf if mean_in[0] is None else float(mean_in[0])
    high = math.inf if mean_in[1] is None else float(mean_in[1])
    if not low <= high or (math.isinf(low) and math.isinf(high)):
        raise StatementError("mean_in must be (low, high), in order, with at least one finite end")
    if samples < 2 or not 0.5 <= confidence < 1 or test not in ("t", "proportion"):
        raise StatementError(
            "an experiment needs samples >= 2, 0.5 <= confidence < 1 and test 't' or 'proportion'"
        )
    return Experiment(measure, samples, low, high, confidence, test, quantity, scope=scope)


def parts_of(stated: object, domain: Domain) -> dict[str, Statement]:
    """Flatten into named statements, quantified over `domain`. A lone one has the name ""."""
    match stated:
        case Formula() | Compound() | AnySize():
            return parts_of(ForAll(Domain(), as_formula(stated)), domain)
        case ForAll():
            if len(ordered(stated.formula)) > MAX_NODES:
                raise StatementError(f"the statement has over {MAX_NODES:,} operations")
            if not any(node.op in RELATIONS for node in ordered(stated.formula)):
                raise StatementError("the statement compares no terms: is a list of them empty?")
            used = domain.joined(stated.domain).restricted(stated.formula.free)
            return {"": replace(stated, domain=used)}
        case Exists():
            for inner in (stated.domain, *(part.domain for part in stated.conditions.values())):
                domain.joined(inner)
            return {"": stated}
        case CoqTheorem() | Property() | Experiment():
            return {"": stated}
        case Mapping() if stated:
            flat = [
                (f"{name}: {inner}" if inner and name != "" else f"{name}{inner}", part)
                for name, value in stated.items()
                for inner, part in parts_of(value, domain).items()
            ]
            if len(dict(flat)) < len(flat):
                raise StatementError("two parts have the same name")
            return dict(flat)
        case bool() | np.bool_():
            raise StatementError(
                f"Python already reduced the statement to {stated}, so there is nothing to check: "
                "compare terms, wrapping plain numbers in exact(...)"
            )
    raise StatementError(
        f"a claim returns a comparison of terms, a statement or a dict of parts, not {stated!r:.60}"
    )


def require_closed(statement: Statement) -> None:
    outer = statement.domain.box.keys() if isinstance(statement, Exists) else set()
    inner = statement.conditions.values() if isinstance(statement, Exists) else [statement]
    for part in inner:
        if isinstance(part, ForAll):
            require_in_range(part.formula, part.domain)
        if isinstance(part, ForAll) and (loose := part.formula.free - outer - {*part.domain.box}):
            raise StatementError(
                f"{min(loose)} is not declared here; for_all may stand inside exists, "
                "but exists cannot use the variables of an enclosing claim"
            )


def _only_for_all(parts: Mapping[str, Statement]) -> dict[str, ForAll]:
    universal = {name: part for name, part in parts.items() if isinstance(part, ForAll)}
    if len(universal) < len(parts):
        raise StatementError("only formulas and for_all can stand inside for_all or exists")
    return universal
