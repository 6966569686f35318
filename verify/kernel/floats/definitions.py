"""Finding the expression that gave a module's name its value, so that it can be evaluated again."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from powerproof.verify.kernel.floats.typed import source_of

_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Definition(NamedTuple):
    statement: ast.stmt
    source: str
    later: list[ast.stmt]
    """What may have run after it: the statements that follow, and the body of any function."""

    def still_means(self, expression: ast.expr) -> bool:
        """Whether the names in one of its expressions have kept their values."""
        names = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
        return not any(names & _changed_by(statement) for statement in self.later)


def definition_of(name: str, namespace: dict[str, Any]) -> Definition | None:
    """The last top-level statement that changes the name, unless a function may change it too."""
    statements = _statements(namespace)
    for index in reversed(range(len(statements))):
        statement, source = statements[index]
        if name in _changed_by(statement):
            bodies = [_inside(each) for each, _ in statements if isinstance(each, _SCOPES)]
            later = [each for each, _ in statements[index + 1 :]] + bodies
            if not any(_with_aliases(name, later) & _changed_in_place(each) for each in later):
                return Definition(statement, source, later)
            break
    return None


def _with_aliases(name: str, statements: list[ast.stmt]) -> set[str]:
    """The name, and those that may hold the same array or a view of it."""
    names = {name}
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Assign | ast.For):
            value = node.value if isinstance(node, ast.Assign) else node.iter
            used = {each.id for each in ast.walk(value) if isinstance(each, ast.Name)}
            if used & names and not isinstance(value, ast.BinOp):
                names |= _changed_by(node)
    return names


def _changed_in_place(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Global):
        return set(statement.names)
    return set() if isinstance(statement, _SCOPES) else {*_mutated(list(ast.walk(statement)))}


def star_imports(namespace: dict[str, Any]) -> list[ast.ImportFrom]:
    imports = (each for each, _ in _statements(namespace) if isinstance(each, ast.ImportFrom))
    return [each for each in imports if each.names[0].name == "*"]


def _statements(namespace: dict[str, Any]) -> list[tuple[ast.stmt, str]]:
    # IPython keeps a notebook's cells in `In`, in the order in which they ran.
    sources = [source_of(file)] if (file := namespace.get("__file__")) else namespace.get("In", [])
    return [(each, source) for source in sources for each in _parsed(source)]


@lru_cache(maxsize=256)
def _parsed(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:  # A cell that never ran.
        return []


@lru_cache(maxsize=1024)
def _inside(scope: ast.stmt) -> ast.stmt:
    """What running a function's or class's body can change outside it, as one statement."""
    nodes = list(ast.walk(scope))
    local = {node.id for node in nodes if isinstance(node, ast.Name) and _is_stored(node)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return ast.Global(sorted(declared | ({*_mutated(nodes)} - local)))


@lru_cache(maxsize=4096)
def _changed_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _SCOPES):
        return {statement.name}
    if isinstance(statement, ast.Global):
        return set(statement.names)
    nodes = list(ast.walk(statement))
    loops = {node for c in nodes if isinstance(c, ast.comprehension) for node in ast.walk(c.target)}
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and _is_stored(n) and n not in loops}
    imported = {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    return bound | imported | {*_mutated(nodes)}


def _is_stored(node: Any) -> bool:
    return not isinstance(node.ctx, ast.Load)


def _mutated(nodes: list[ast.AST]) -> Iterator[str]:
    """The names whose values may be changed in place."""
    for node in nodes:
        targets: list[ast.expr] = []
        match node:
            case ast.Subscript() | ast.Attribute() if _is_stored(node):
                targets = [node]
            case ast.AugAssign():
                targets = [node.target]
            case ast.Expr(value=ast.Call(func=ast.Name(id="print" | "display"))):
                pass
            # A call whose result is dropped is there for its effect: `fill_diagonal(G, 1)`.
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner), args=args)):
                is_library = isinstance(owner, ast.Name) and owner.id in ("np", "numpy")
                targets = args if is_library else [owner]
            case ast.Expr(value=ast.Call(args=args)):
                targets = args
        for target in targets:
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id
