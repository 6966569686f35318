"""Calling a claim's function on variables, to get the statements that it makes."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import Over, declare
from powerproof.verify.kernel.floats.numbers import TooClose
from powerproof.verify.kernel.floats.rerun import Rerun
from powerproof.verify.kernel.literals import StatementError, UnknownFloat
from powerproof.verify.kernel.statements import (
    Exists,
    ForAll,
    Statement,
    parts_of,
    require_closed,
)
from powerproof.verify.kernel.terms import Formula, unknown_floats

Faults = Mapping[str, Mapping[str, Any]]


def state(
    function: Callable[..., Any],
    written: Any,
    over: Over,
    faults: Faults,
    fault: str | None,
    settings: Mapping[str, Any],
) -> dict[str, Statement]:
    """The named parts, with the fault's overrides if one is given.

    `written` is the function inside any wrappers, and `settings` are its other keywords.
    """
    keywords = {**settings, **({} if fault is None else faults[fault])}
    rerun = Rerun(str(written.__module__).partition(".")[0])
    plain: dict[str, Statement] = {}
    unknown: TypeError | None = None
    complex_before = Compound.complex_terms_made
    try:
        plain = _call(function, over, keywords)
        _established(plain)
    except TypeError as error:  # Such as NumPy's, on a plain array of terms. A rerun has none.
        unknown = error

    # In a rerun, arrays remember how they were written, which keeps a complex statement short.
    is_complex = Compound.complex_terms_made > complex_before
    if not (unknown or (_formulas(plain) and (is_complex or rerun.chooses(written)))):
        return plain

    # If it uses up an iterator or draws at random, a rerun would state something else.
    again = _call(function, over, keywords) if plain else plain
    exact = None
    if _alike(plain, again):
        try:
            overrides = {} if fault is None else rerun.option(written, "faults", faults)[fault]
            ranges = rerun.option(written, "over", over)
            exactly = partial(_call, rerun.copy(function), ranges, {**settings, **overrides})
            exact = _established(exactly())
            if not (plain or isinstance(unknown, UnknownFloat) or _alike(exact, exactly())):
                exact = None
        except UnknownFloat:
            raise
        except StatementError as error:
            unknown = unknown and error
        except TooClose as near:
            raise StatementError(
                f"the float {near} may have been rounded, and is too near the number that it is "
                "compared with: use exact(...) numbers, with maximum or minimum"
            ) from None
        except Exception:  # The code cannot run on exact numbers.
            pass
    if exact and (not plain or plain.keys() == exact.keys()):
        return {name: _with_plain_code(part, plain.get(name, part)) for name, part in exact.items()}
    if unknown:
        raise unknown
    return plain


def _call(
    function: Callable[..., Any], over: Over, keywords: dict[str, Any]
) -> dict[str, Statement]:
    domain, variables = declare(over)
    try:
        inspect.signature(function).bind(**variables, **keywords)
    except TypeError as mismatch:
        raise StatementError(
            f"the function's parameters do not match `over` and `faults`: {mismatch}"
        ) from None
    parts = parts_of(function(**variables, **keywords), domain)
    for part in parts.values():
        require_closed(part)
    return parts


def _formulas(parts: dict[str, Statement]) -> list[Formula]:
    groups = (p.conditions.values() if isinstance(p, Exists) else [p] for p in parts.values())
    return [inner.formula for group in groups for inner in group if isinstance(inner, ForAll)]


def _alike(first: dict[str, Statement], second: dict[str, Statement]) -> bool:
    return list(map(id, _formulas(first))) == list(map(id, _formulas(second)))


def _established(parts: dict[str, Statement]) -> dict[str, Statement]:
    for formula in _formulas(parts):
        for unknown in unknown_floats(formula):
            raise unknown
    return parts


def _with_plain_code(exact: Statement, plain: Statement) -> Statement:
    """Tests, measurements and the functions that suggest points run on ordinary floats."""
    match exact, plain:
        case ForAll(), ForAll():
            return replace(exact, candidates=plain.candidates)
        case Exists(), Exists():
            return replace(exact, witness=plain.witness)
    return exact if isinstance(plain, ForAll | Exists) else plain
