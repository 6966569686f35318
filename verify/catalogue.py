"""Finding claims: in files, modules, and packages or folders. The built-in ones are a package."""

import importlib
import importlib.machinery
import importlib.util
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from powerproof.errors import InputError, did_you_mean
from powerproof.verify.declaring import BUILT_IN, Claim, claims_of, held_by, require_distinct
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.papers import Paper
from powerproof.verify.run.certify import explain

_SCRIPTS = ("__init__", "__main__", "setup", "conftest")


def select(targets: Sequence[str]) -> list[Claim]:
    """The claims that the targets name (all built-in ones if none), then what they rest on."""
    named = [claim for target in targets or [BUILT_IN] for claim in resolve(target)]
    chosen: dict[Claim, None] = {}
    modules: dict[tuple[str, str, int], str] = {}
    beneath = [each for claim in named for each in claim.with_dependencies()]
    for claim in named + beneath:
        # A file that is also imported by a neighbour runs twice, under two names.
        code, module = claim.definition.__code__, claim.definition.__module__
        place = (claim.id, str(Path(code.co_filename).resolve()), code.co_firstlineno)
        if modules.setdefault(place, module) == module:
            chosen[claim] = None
    try:
        require_distinct(list(chosen))
    except StatementError as error:
        raise InputError(str(error)) from None
    return list(chosen)


def resolve(target: str) -> list[Claim]:
    """A built-in section or id; or a file, folder, package or module, with `::name` for a part."""
    where, _, name = target.partition("::")
    if built_in_among([target]) and where != BUILT_IN:
        name = target.removeprefix(f"{BUILT_IN}.")
        return _named(_claims_under(_import(f"{BUILT_IN}.{name.partition('.')[0]}")), name, "")
    found = _claims_under(_load(where))
    if not found:
        raise InputError(f"{where} has no claims: decorate a function with @claim(...)")
    return _named(found, name, _id_prefix(where)) if name else found


def built_in_among(targets: Sequence[str]) -> list[str]:
    """The targets that name built-in claims. Resolving those runs no user's code."""
    sections = _sections(_import(BUILT_IN))
    return [
        target
        for target in targets or [BUILT_IN]
        if target == BUILT_IN
        or (
            target.removeprefix(f"{BUILT_IN}.").partition(".")[0] in sections
            and not target.partition("::")[0].endswith(".py")
            and all(word.isidentifier() for word in target.split("."))
        )
    ]


def described(targets: Sequence[str], claims: Sequence[Claim]) -> dict[str, Any]:
    """The papers, sections and coverage that a report on these claims shows."""
    present = {(claim.package, claim.section) for claim in claims}
    whole = [_load(t) for t in targets or [BUILT_IN] if t == BUILT_IN or _is_whole(t)]
    papers, sections, coverage = [], [], []
    for package in dict.fromkeys(filter(None, (claim.package for claim in claims))):
        for paper in held_by(package, Paper):
            facts = {"paper": paper.name, "built_in": package.__name__ == BUILT_IN}
            shown = [asdict(s) | facts for s in paper.sections if (package, s.name) in present]
            if shown or not paper.sections:
                papers.append({"name": paper.name, "citation": paper.citation})
            sections += shown
            if package in whole:
                coverage += [asdict(item) | {"paper": paper.name} for item in paper.coverage]
    cited = ", and of ".join(filter(None, (paper["citation"] for paper in papers)))
    about = f"Machine checks of {cited}." if cited else ""
    return {"about": about, "papers": papers, "sections": sections, "coverage": coverage} | {
        "whole": all(claim.package in whole for claim in claims if claim.package)
        and not any(".py::" in target for target in targets)
    }


def rerun_targets(targets: Sequence[str], claims: Sequence[Claim]) -> dict[str, str]:
    """For each claim's id, what to give `check` for that claim alone."""
    found = {claim.id: claim.id for claim in claims if claim.built_in}
    for where in dict.fromkeys(target.partition("::")[0] for target in targets):
        if all(claim.id in found for claim in claims):
            break
        for claim in select([where]):
            found.setdefault(claim.id, f"{where}::{claim.id.removeprefix(_id_prefix(where))}")
    return found


def _id_prefix(where: str) -> str:
    """What the name after `::` leaves out of an id."""
    return f"{Path(where).stem}." if where.endswith(".py") else ""


def _is_whole(target: str) -> bool:
    return "::" not in target and not built_in_among([target])


def _sections(package: ModuleType) -> list[str]:
    return [section.name for paper in held_by(package, Paper) for section in paper.sections]


def _named(claims: list[Claim], wanted: str, prefix: str) -> list[Claim]:
    """By id or by section. A claim that these rest on may be named too."""
    everything = list(dict.fromkeys(c for claim in claims for c in claim.with_dependencies()))
    for found in (
        [claim for claim in claims if prefix + wanted in (claim.id, claim.section)],
        [claim for claim in everything if claim.id in (wanted, prefix + wanted)],
        [claim for claim in claims if claim.id.endswith(f".{wanted}")],
    ):
        if found:
            return found
    hint = did_you_mean(prefix + wanted, (claim.id for claim in claims))
    raise InputError(f"there is no claim {prefix}{wanted}.{hint}")


def _claims_under(module: ModuleType) -> list[Claim]:
    """Those of a module, or of a package and all its modules."""
    modules = [module]
    for folder in map(Path, getattr(module, "__path__", [])):
        modules += [_import(f"{module.__name__}.{name}") for name in _modules_in(folder)]
    # A user's module may import a built-in claim to rest on, and a section those of another.
    ours = f"{module.__name__}." if module.__name__.startswith(BUILT_IN) else None
    claims = [
        claim
        for claim in dict.fromkeys(claim for each in modules for claim in claims_of(each))
        if (f"{claim.definition.__module__}.".startswith(ours) if ours else not claim.built_in)
    ]
    if len(modules) > 1 and not any(claim.package for claim in claims):
        # A folder may have no __init__.py, and a package need not declare a paper at all.
        papers = [paper for each in modules for paper in held_by(each, Paper)]
        vars(module)["PAPERS"] = papers or [Paper(Path(module.__path__[0]).name)]
    if not (hasattr(module, "__path__") and held_by(module, Paper)):
        return claims
    _require_declared_to_exist(module, claims)
    order = {name: place for place, name in enumerate(_sections(module))}
    return sorted(claims, key=lambda claim: order.get(claim.section, len(order)))


def _require_declared_to_exist(package: ModuleType, claims: list[Claim]) -> None:
    ids, sections = {claim.id for claim in claims}, {claim.section for claim in claims}
    for paper in held_by(package, Paper):
        for name in (section.name for section in paper.sections if section.name not in sections):
            hint = did_you_mean(name, sections)
            raise InputError(f"{paper.name}'s section {name} is no module with claims.{hint}")
        for name in (name for item in paper.coverage for name in item.claims if name not in ids):
            raise InputError(
                f"{paper.name}'s coverage names no claim: {name}.{did_you_mean(name, ids)}"
            )


def _modules_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.suffix == ".py" and path.stem not in _SCRIPTS:
            if "." in path.stem:
                raise InputError(f"{path} cannot be imported, as its name has a dot in it")
            yield path.stem
        elif path.is_dir() and not (path / "pyvenv.cfg").exists() and any(path.rglob("*.py")):
            yield path.name
            yield from (f"{path.name}.{name}" for name in _modules_in(path))


def _load(where: str) -> ModuleType:
    path = Path(where)
    if where.endswith(".py") or path.is_dir():
        return _load_path(path.resolve(), where)
    first = where.partition(".")[0]
    if Path(f"{first}.py").is_file():
        raise InputError(
            f"name your own claims by their file: {first}.py::{where[len(first) + 1 :]}"
        )
    if first.isidentifier() and Path(first).is_dir():
        return _import(_load_path(Path(first).resolve(), first).__name__ + where[len(first) :])
    if first.isidentifier() and importlib.util.find_spec(first):
        return _import(where)
    ids = [claim.id for claim in select([])]
    same_name = [known for known in ids if known.endswith(f".{where}")]
    hint = did_you_mean(same_name[0] if same_name else where, [*ids, *_sections(_import(BUILT_IN))])
    raise InputError(
        f"no claim, section, file or folder is called {where}.{hint or ' Try `powerproof list`.'}"
    )


def _load_path(path: Path, shown: str) -> ModuleType:
    if not path.exists():
        nearby = (file.name for file in path.parent.glob("*.py"))
        raise InputError(f"there is no file {shown}.{did_you_mean(path.name, nearby)}")
    # Its modules may import their neighbours, by the package's name or without it.
    folders = [path.parent, path] if path.is_dir() else [path.parent]
    sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]
    if outer := _package_around(path):
        inside = path.relative_to(outer).with_suffix("").parts
        return _import(".".join([_load_path(outer, shown).__name__, *inside]))
    if path.is_dir() and path.name.isidentifier():
        importlib.invalidate_caches()
        spec = importlib.util.find_spec(path.name)
        if spec and [Path(p).resolve() for p in spec.submodule_search_locations or ()][:1] == [
            path
        ]:
            return _import(path.name)

    # A name of its own, as it may well be called claims.py or random.py.
    name = f"powerproof_user_{sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        file = path / "__init__.py" if path.is_dir() else path
        spec = importlib.util.spec_from_file_location(name, file) if file.is_file() else None
        if spec is None:
            spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(path)]
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        with _importing(shown, name):
            if spec.loader:
                spec.loader.exec_module(module)
    return sys.modules[name]


def _package_around(path: Path) -> Path | None:
    """The folder outside this file or folder that its relative imports reach, if there is one."""
    reached = [
        file.parents[min(len(dots), len(file.parents)) - 1]
        for file in (path.glob("*.py") if path.is_dir() else [path])
        for dots in re.findall(rb"^from (\.+)", file.read_bytes(), re.M)
    ]
    outer = min((folder for folder in reached if folder in path.parents), default=None)
    while outer and (outer.parent / "__init__.py").is_file() and outer.name:
        outer = outer.parent
    return outer


def _import(name: str) -> ModuleType:
    with _importing(re.sub(r"^powerproof_user_\w+\.", "", name), name):
        return importlib.import_module(name)


@contextmanager
def _importing(shown: str, name: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        sys.modules.pop(name, None)
        raise InputError(f"{shown} cannot be imported: {explain(error)}") from None
