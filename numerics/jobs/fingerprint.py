"""A hash of all the code that a function can reach, found by reading the source.

The unit is a top-level definition, so editing an unrelated function changes nothing, and neither
do comments, docstrings or layout. Nothing is imported but packages' `__init__` files.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec, resolve_name
from pathlib import Path

NUMERICAL_LIBRARIES = frozenset({"numba", "numpy", "scipy", "torch"})
PLUMBING = frozenset(
    f"powerproof.{name}" for name in ("atomic", "errors", "formats", "plurals", "progress", "text")
)
"""These compute nothing that a job returns."""

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@cache
def fingerprint(module: str, name: str) -> str:
    digest = hashlib.sha256()
    for where, text in sorted(reached_code(module, name)):
        digest.update(f"{where}\0{text}\0".encode())
    return digest.hexdigest()


def reached_code(module: str, name: str) -> set[tuple[str, str]]:
    """(module, source) for what `name` uses in its own package or ours, and library versions."""
    followed = {"powerproof", module.partition(".")[0]}
    found: set[tuple[str, str]] = set()
    seen: set[str] = set()
    pending = [f"{module}.{name}"]
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        package = path.partition(".")[0]
        if package in NUMERICAL_LIBRARIES:
            found.add((package, _version(package)))
        if package not in followed:
            continue
        source, attributes = _locate(path)
        if source.name in PLUMBING:
            continue
        # A module that is passed around whole could be asked for any of its names.
        names = attributes[:1] or [*source.definitions, *source.imports]
        for used in names:
            pending += [".".join([target, *attributes[1:]]) for target in source.imports[used]]
        statements = [s for used in names for s in source.definitions[used]]
        for statement in statements + source.side_effects:
            found.add((source.name, ast.unparse(statement)))
            for first, *rest in _mentions(statement):
                if source.definitions[first]:
                    pending.append(f"{source.name}.{first}")
                for target in source.imports[first]:
                    found.add((source.name, f"{first} is {target}"))
                    pending.append(".".join([target, *rest]))
    return found


@dataclass
class _Source:
    name: str
    is_package: bool
    definitions: dict[str, list[ast.stmt]] = field(default_factory=lambda: defaultdict(list))
    imports: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    side_effects: list[ast.stmt] = field(default_factory=list)


def _locate(path: str) -> tuple[_Source, list[str]]:
    """Split a dotted path into its module and the attributes looked up on that."""
    first, *attributes = path.split(".")
    source = _read(first)
    while attributes and source.is_package:
        inner = f"{source.name}.{attributes[0]}"
        if find_spec(inner) is None:
            break
        source, attributes = _read(inner), attributes[1:]
    return source, attributes


@cache
def _read(module: str) -> _Source:
    spec = find_spec(module)
    if spec is None:
        raise ModuleNotFoundError(f"no module named {module}")
    source = _Source(module, spec.submodule_search_locations is not None)
    if spec.origin is None:
        return source
    # A package that loads lazily lists its names in a stub.
    files = [Path(spec.origin), Path(spec.origin).with_suffix(".pyi")]
    tree = ast.parse("\n".join(f.read_text(encoding="utf-8") for f in files if f.exists()))
    for node in ast.walk(tree):
        if isinstance(node, _Definition | ast.Module):
            node.body = [s for s in node.body if not _is_docstring(s)] or [ast.Pass()]
        elif isinstance(node, ast.Import):
            for alias in node.names:
                target = alias.name if alias.asname else alias.name.partition(".")[0]
                source.imports[alias.asname or target].append(target)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), spec.parent)
            for alias in node.names:
                source.imports[alias.asname or alias.name].append(f"{origin}.{alias.name}")
    for statement in tree.body:
        names = _defined_by(statement)
        for name in names:
            source.definitions[name].append(statement)
        if not names and not isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass):
            source.side_effects.append(statement)
    return source


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _Definition):
        # `@f.register` and `@overload(f)` change f without f ever naming them.
        extended = [
            path[0]
            for decorator in statement.decorator_list
            for path in _mentions(decorator)
            if path[-1] == "register" or "overload" in ast.unparse(decorator)
        ]
        return [statement.name, *extended]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [path[0] for target in targets for path in _mentions(target)]
    return []


def _mentions(node: ast.AST) -> Iterator[list[str]]:
    """Every name under `node`, with the attributes that follow it."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield [node.id, *attributes]
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _version(library: str) -> str:
    try:
        # The part after "+" names a build, such as torch's "cpu", of the same release.
        return version(library).partition("+")[0]
    except PackageNotFoundError:
        return "absent"
