"""Declaring a claim: a function that returns a statement, and what is known about it."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypeAlias, TypeVar, get_args, overload
from weakref import WeakSet

from powerproof.verify import bindings, matrices  # noqa: F401 (it fills in the kernel's hooks)
from powerproof.verify.escapes import as_typed
from powerproof.verify.exhibits import Exhibit
from powerproof.verify.kernel.domains import Over
from powerproof.verify.kernel.floats.typed import remember_running_code
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import Statement
from powerproof.verify.kernel.stating import Faults, state
from powerproof.verify.kernel.verdicts import HOLDING, Verdict
from powerproof.verify.papers import Paper
from powerproof.verify.slicing import with_sizes_checked

BUILT_IN = "powerproof.claims"
MADE = "__claims__"
"""The global in which a module collects the claims that are made while it is imported."""
T = TypeVar("T")
_LIVING: "WeakSet[Claim]" = WeakSet()
_COLLECTED: "WeakSet[Claim]" = WeakSet()


@dataclass(frozen=True)
class Run:
    """The settings of one check. A claim receives it if it has a keyword parameter `run`.

    `seed` is for every random draw. `full` asks for experiments at their full size. `jobs` is the
    number of processes, and `scheduler` the address of a Dask cluster, if there is one.

    >>> @claim
    ... def sized(*, run):
    ...     return exact(1000 if run.full else 10) > 0
    """

    seed: int = 0
    full: bool = False
    jobs: int = 1
    scheduler: str | None = None
    max_steps: int | None = None
    """The user's cap on the steps of each training run, in place of the experiment's own."""


Expectation: TypeAlias = str | Sequence[str]
Grade: TypeAlias = Literal["error", "gap", "misprint", "unreproduced", "question"]


@dataclass(frozen=True, eq=False)
class Claim:
    """What `claim` makes; its help describes each field. Pass one to `check`."""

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
    part_of: str = ""
    gloss_on: str = ""
    headline: bool = False
    reading: str = ""
    argument: str = ""
    erratum: str = ""
    grade: Grade | None = None
    by_hand: str = ""
    symbols: Mapping[str, str] = field(default_factory=dict)
    repaired_by: "Claim | None" = None
    exhibits: Callable[[Run], Iterable[Exhibit]] | None = None
    prepare: Callable[[Run], object] | None = None
    _bound: bindings.Bindings = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not hasattr(self.definition, "__code__"):
            raise StatementError(f"claim takes a function, not {type(self.function).__name__}")
        remember_running_code()
        self._bound.update(bindings.read_by(self.definition))
        _LIVING.add(self)
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if frame and frame.f_globals.get("__name__") != "__main__":
            frame.f_globals.setdefault(MADE, []).append(self)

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
    def package(self) -> ModuleType | None:
        """The nearest package around the claim that declares a paper."""
        name = str(self.definition.__module__)
        while name:
            module = sys.modules.get(name)
            if module and hasattr(module, "__path__") and held_by(module, Paper):
                return module
            name = name.rpartition(".")[0]
        return None

    @property
    def section(self) -> str:
        """In such a package, its declared section or else its module; otherwise its file."""
        if (package := self.package) is None:
            return Path(self.definition.__code__.co_filename).stem
        module = self.definition.__module__.removeprefix(package.__name__).lstrip(".")
        declared = (each.name for paper in held_by(package, Paper) for each in paper.sections)
        around = [name for name in declared if f"{module}.".startswith(f"{name}.")]
        return max(around, key=len, default=module or Path(package.__path__[0]).name)

    @property
    def id(self) -> str:
        return f"{self.section}.{self.name or self.definition.__name__}"

    @property
    def says(self) -> str:
        written = self.definition.__doc__ or ""
        return inspect.cleandoc(as_typed(written, self.definition, docstring=True))

    @property
    def takes_run(self) -> bool:
        return "run" in inspect.signature(self.function).parameters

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

    def require_own_values(self) -> None:
        """Refuse a claim whose variable has since changed, if another claim has a later value."""
        changed = bindings.differing(self._bound, bindings.read_by(self.definition))
        for other in list(_LIVING) if changed else ():
            # In a notebook, redefining a name to check a claim again is deliberate.
            looped = getattr(other.definition, "__code__", None) is self.definition.__code__
            if looped or "__file__" in self.definition.__globals__:
                for _, name in sorted(changed & bindings.differing(self._bound, other._bound)):
                    raise _changed_since(self, name)

    def statements(self, run: Run, fault: str | None = None) -> dict[str, Statement]:
        """The named parts that the function states, with a planted fault's overrides if given."""
        if len(self.dependencies) < len(_listed(self.depends_on)):
            raise StatementError("depends_on takes the claims themselves, not their names")
        faults = self.faults.values() if isinstance(self.faults, Mapping) else [None]
        if not all(isinstance(overrides, Mapping) for overrides in faults):
            raise StatementError("faults is a dict such as {'name': {'keyword': value}}")
        if self.origin not in ("paper", "ours"):
            raise StatementError(f"origin={self.origin!r} is not 'paper' or 'ours'")
        if self.grade not in (None, *get_args(Grade)):
            raise StatementError(f"grade={self.grade!r} is not among {', '.join(get_args(Grade))}")
        self.require_own_values()
        settings = {"run": run} if self.takes_run else {}
        return with_sizes_checked(
            partial(state, self.function, self.definition, self.over, self.faults, fault, settings)
        )


def claims_of(module: ModuleType) -> list[Claim]:
    """Every claim made while the module ran, wherever it was put, and those that it imported."""
    return list(dict.fromkeys([*vars(module).get(MADE, []), *held_by(module, Claim)]))


def held_by(module: ModuleType, kind: type[T]) -> list[T]:
    """The module's values of this kind, alone or in lists."""
    values = (entry for value in list(vars(module).values()) for entry in _listed(value))
    return list({id(value): value for value in values if isinstance(value, kind)}.values())


def require_distinct(claims: Sequence[Claim]) -> None:
    """Refuse claims of which one would pass for another."""
    for name, count in Counter(each.id for each in claims).items():
        if count > 1:
            raise StatementError(
                f"{count} claims have the id {name}: rename one, or give each its own name=..."
            )
    for each in claims:
        each.require_own_values()
        # Its file has just been imported, so nobody has changed a value on purpose yet.
        if each not in _COLLECTED:
            for _, name in bindings.overwritten(each._bound, bindings.read_by(each.definition)):
                raise _changed_since(each, name)
            _COLLECTED.add(each)


def _changed_since(claim: Claim, name: str) -> StatementError:
    return StatementError(
        f"{claim.id} reads {name}, which has changed since the claim was made, so it would state a "
        f"later case; keep its value with a default, {name}={name}, or a copy if it is altered"
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if type(value) in (list, tuple, set) else [value]


@overload
def claim(function: Callable[..., Any], /, **options: Any) -> Claim: ...
@overload
def claim(**options: Any) -> Callable[[Callable[..., Any]], Claim]: ...
def claim(  # type: ignore[misc]
    function: Callable[..., Any] | None = None,
    /,
    *,
    over: Over | None = None,
    faults: Faults | None = None,
    expect: Expectation | Callable[[Run], Expectation] = ("proved", "supported"),
    depends_on: Sequence[Claim] = (),
    name: str = "",
    title: str = "",
    source: str = "",
    origin: Literal["paper", "ours"] = "ours",
    part_of: str = "",
    gloss_on: str = "",
    headline: bool = False,
    reading: str = "",
    argument: str = "",
    erratum: str = "",
    grade: Grade | None = None,
    by_hand: str = "",
    symbols: Mapping[str, str] | None = None,
    repaired_by: Claim | None = None,
    exhibits: Callable[[Run], Iterable[Exhibit]] | None = None,
    prepare: Callable[[Run], object] | None = None,
) -> Any:
    """Make a claim of a function that returns a statement. Its docstring says the claim in words.

        @claim(over={"snr": (0, None)})
        def below_the_tangent(snr):
            return log(1 + snr) <= snr

    Args:
        over: Each variable's closed range, with None for no bound, or `array(shape, range)`.
        faults: Named keyword overrides that make the claim false. Each must be caught.
        expect: The verdicts that give exit status 0. It never changes the verdict.
        depends_on: The claims that this one rests on. They are checked too.
        name: The last part of the id, if not the function's name.
        title: A short phrase for summaries.
        source: Where the statement comes from, such as "Lemma 2".
        origin: "paper" if the paper itself makes the statement, and otherwise "ours".
        part_of: The published result, such as "Theorem 1", whose verdict this claim is part of.
        gloss_on: The result that the paper explains with this statement, without its being a part.
        headline: Whether the report opens with it.
        reading: The reading of the source that the formal statement takes.
        argument: Prose that leads from the statement to a wider claim. No machine checks it, so
            the verdict is at most `supported` or `contradicted`.
        erratum: What the authors should change. It is shown if the claim fails.
        grade: How much the erratum matters: "error" in a result, "gap" in a proof, "misprint",
            "unreproduced" experiment, or "question" about the copy that was read.
        by_hand: A witness in the paper's symbols that a reader can check with a pencil.
        symbols: The paper's LaTeX for each variable, for printing a witness.
        repaired_by: The claim that holds in its place.
        exhibits: Gives the `Table` and `Plot` objects that the report shows with it.
        prepare: Is called once before the claims start, outside their limits, to fill a cache.
    """
    options = {key: value for key, value in locals().items() if value is not None}
    made: Callable[..., Claim] = partial(
        Claim, **{key: options[key] for key in options if key != "function"}
    )
    return made if function is None else made(function)
