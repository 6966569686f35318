"""Finding claims: in the built-in sections, in modules, and in users' files."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from powerproof.errors import InputError, did_you_mean
from powerproof.verify.declaring import BUILT_IN, Claim, claims_of, require_distinct
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.run.certify import explain


@dataclass(frozen=True)
class Section:
    """A module or package of built-in claims."""

    name: str
    title: str
    source: str
    result: int | None = None
    """Its number, if it is one of the results that the report opens with."""


@dataclass(frozen=True)
class Coverage:
    """One item of a paper, with the ids of the claims that check it or the reason that none can."""

    paper: str
    item: str
    claims: Sequence[str] = ()
    reason: str = ""


def about() -> str:
    return str(importlib.import_module(BUILT_IN).ABOUT)


def sections() -> list[Section]:
    return list(importlib.import_module(BUILT_IN).SECTIONS)


def coverage() -> list[Coverage]:
    return list(importlib.import_module(f"{BUILT_IN}.coverage").COVERAGE)


def select(targets: Sequence[str]) -> list[Claim]:
    """The claims that the targets name (all built-in ones if none), then what they rest on."""
    named = [claim for target in targets or _section_names() for claim in resolve(target)]
    chosen = list(dict.fromkeys(named + [c for claim in named for c in claim.with_dependencies()]))
    try:
        require_distinct(chosen)
    except StatementError as error:
        raise InputError(str(error)) from None
    return chosen


def resolve(target: str) -> list[Claim]:
    """A section, an id, an importable module, FILE.py or FILE.py::name."""
    path, _, name = target.partition("::")
    if path.endswith(".py"):
        found = _own_claims(_load_file(Path(path).resolve(), path), path)
        return _named(found, f"{Path(path).stem}.{name}") if name else found
    section, _, name = target.removeprefix(f"{BUILT_IN}.").partition(".")
    if section in _section_names():
        found = _section(section)
        return _named(found, f"{section}.{name}") if name else found
    if name and Path(f"{section}.py").is_file():
        raise InputError(f"name a claim of your own by its file: {section}.py::{name}")
    if section.isidentifier() and importlib.util.find_spec(section):
        with _importing(target, target):
            module = importlib.import_module(target)
        return _own_claims(module, target)
    ids = [claim.id for section in _section_names() for claim in _section(section)]
    same_name = [known for known in ids if known.endswith(f".{target}")]
    hint = did_you_mean(same_name[0] if same_name else target, [*ids, *_section_names()])
    raise InputError(
        f"no claim, section or file is called {target}.{hint or ' Try `powerproof list`.'}"
    )


def built_in_among(targets: Sequence[str]) -> list[str]:
    """The targets that name built-in claims. Resolving those runs no user's code."""
    names = _section_names()
    stems = {target: target.removeprefix(f"{BUILT_IN}.").partition(".")[0] for target in targets}
    return [t for t in targets if stems[t] in names and ".py" not in t] if targets else names


def _section_names() -> list[str]:
    return [section.name for section in sections()]


@cache
def _section(name: str) -> list[Claim]:
    package = importlib.import_module(f"{BUILT_IN}.{name}")
    inner = pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}.")
    modules = [package, *(importlib.import_module(module.name) for module in inner)]
    return [claim for claim in _claims_in(modules) if claim.section == name]


def _claims_in(modules: Iterable[ModuleType]) -> list[Claim]:
    return list(dict.fromkeys(claim for module in modules for claim in claims_of(module)))


def _own_claims(module: ModuleType, shown: str) -> list[Claim]:
    found = [claim for claim in _claims_in([module]) if not claim.built_in]
    if not found:
        raise InputError(f"{shown} has no claims: decorate a function with @claim(...)")
    return found


def _named(claims: list[Claim], wanted: str) -> list[Claim]:
    if found := [claim for claim in claims if claim.id == wanted]:
        return found
    raise InputError(f"there is no claim {wanted}.{did_you_mean(wanted, (c.id for c in claims))}")


def _load_file(path: Path, shown: str) -> ModuleType:
    if not path.is_file():
        nearby = (file.name for file in path.parent.glob("*.py"))
        raise InputError(f"there is no file {shown}.{did_you_mean(path.name, nearby)}")
    # A name of its own, as the file may well be called claims.py or random.py.
    name = f"powerproof_user_{sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))
        with _importing(shown, name):
            spec.loader.exec_module(module)
    return sys.modules[name]


@contextmanager
def _importing(shown: str, name: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        sys.modules.pop(name, None)
        raise InputError(f"{shown} cannot be imported: {explain(error)}") from None
