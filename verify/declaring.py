"""Declaring a claim: a function that returns a statement, and what is known about it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

from powerproof.verify.exhibits import Exhibit
from powerproof.verify.kernel.domains import Over, declare
from powerproof.verify.kernel.literals import StatementError, reading
from powerproof.verify.kernel.source import typed_decimals
from powerproof.verify.kernel.statements import Statement, parts_of, require_closed
from powerproof.verify.kernel.verdicts import HOLDING, Verdict

BUILT_IN = "powerproof.claims"


@dataclass(frozen=True)
class Run:
    """The settings of one check. A claim receives it if it has a keyword parameter `run`."""

    seed: int = 0
    full: bool = False
    jobs: int = 1
    scheduler: str | None = None
    max_steps: int | None = None
    """The user's cap on the steps of each training run, in place of the experiment's own."""


Expectation: TypeAlias = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class Claim:
    """docs/claims.md describes each field."""

    function: Callable[..., Any]
    _: KW_ONLY
    over: Over = field(default_factory=dict)
    faults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    expect: Expectation | Callable[[Run], Expectation] = HOLDING
    depends_on: Sequence["Claim"] = ()
    name: str = ""
    title: str = ""
    source: str = ""
    origin: Literal["paper", "ours"] = "ours"
    headline: bool = False
    reading: str = ""
    argument: str = ""
    erratum: str = ""
    repaired_by: "Claim | None" = None
    exhibits: Callable[[Run], Iterable[Exhibit]] | None = None
    prepare: Callable[[Run], object] | None = None

    @property
    def definition(self) -> Any:
        """The function as it was written, inside any partial or decorator."""
        function = self.function
        while isinstance(function := inspect.unwrap(function), partial):
            function = function.func
        return function

    @property
    def built_in(self) -> bool:
        return bool(self.definition.__module__.startswith(f"{BUILT_IN}."))

    @property
    def section(self) -> str:
        if self.built_in:
            return str(self.definition.__module__.split(".")[2])
        return Path(self.definition.__code__.co_filename).stem

    @property
    def id(self) -> str:
        return f"{self.section}.{self.name or self.definition.__name__}"

    @property
    def says(self) -> str:
        return inspect.getdoc(self.definition) or ""

    @property
    def dependencies(self) -> list["Claim"]:
        return [other for other in _listed(self.depends_on) if isinstance(other, Claim)]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)

    def __repr__(self) -> str:
        return f"<claim {self.id}>"

    def with_dependencies(self) -> list["Claim"]:
        """This claim, then everything that it rests on."""
        found = [self]
        for each in found:
            found.extend(other for other in each.dependencies if other not in found)
        return found

    def expected(self, run: Run) -> list[Verdict]:
        expect = self.expect(run) if callable(self.expect) else self.expect
        names = _listed(expect)
        if not names or not all(name in list(Verdict) for name in names):
            raise StatementError(f"expect={expect!r} is not among {', '.join(Verdict)}")
        return [Verdict(name) for name in names]

    def floats_as_typed(self) -> AbstractContextManager[None]:
        """Within it, floats stand for the decimals typed in this claim's source."""
        return reading(typed_decimals(self.definition.__code__))

    def statements(self, run: Run, fault: str | None = None) -> dict[str, Statement]:
        """The named parts that the function states, with a planted fault's overrides if given."""
        if len(self.dependencies) < len(_listed(self.depends_on)):
            raise StatementError("depends_on takes the claims themselves, not their names")
        faults = self.faults.values() if isinstance(self.faults, Mapping) else [None]
        if not all(isinstance(overrides, Mapping) for overrides in faults):
            raise StatementError("faults is a dict such as {'name': {'keyword': value}}")
        keywords = {"run": run} if "run" in inspect.signature(self.function).parameters else {}
        with self.floats_as_typed():
            domain, variables = declare(self.over)
            keywords = keywords | variables
            overrides = {} if fault is None else self.faults[fault]
            try:
                inspect.signature(self.function).bind(**keywords, **overrides)
            except TypeError as mismatch:
                raise StatementError(
                    f"the function's parameters do not match `over` and `faults`: {mismatch}"
                ) from None
            parts = parts_of(self.function(**keywords, **overrides), domain)
        for part in parts.values():
            require_closed(part)
        return parts


def claims_in(value: object) -> list[Claim]:
    """The claims that a module-level value is, or holds."""
    return [entry for entry in _listed(value) if isinstance(entry, Claim)]


def _listed(value: Any) -> list[Any]:
    return list(value) if type(value) in (list, tuple, set) else [value]


@overload
def claim(function: Callable[..., Any], /, **fields: Any) -> Claim: ...
@overload
def claim(**fields: Any) -> Callable[[Callable[..., Any]], Claim]: ...
def claim(function: Callable[..., Any] | None = None, /, **fields: Any) -> Any:
    """Make a function a claim: `@claim(over={"x": (0, 1)})`. The keywords are Claim's fields."""
    if function is None:
        return lambda decorated: Claim(decorated, **fields)
    return Claim(function, **fields)
