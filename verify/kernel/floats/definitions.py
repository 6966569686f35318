"""Finding the expression that gave a module's name its value, so that it can be evaluated again."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from powerproof.verify.kernel.floats.typed import source_of

_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_IS_MAIN = "__name__ == '__main__'"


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
    return _last_to_change(name, _statements(namespace))


def definition_around(name: str, code: CodeType) -> Definition | None:
    """The same for a variable of the function in which this code was written."""
    source = source_of(code.co_filename)
    around = [
        node
        for statement in _parsed(source)
        for node in ast.walk(statement)
        if isinstance(node, ast.FunctionDef)
        and node.lineno < code.co_firstlineno <= (node.end_lineno or 0)
    ]
    found = around and _last_to_change(name, [(each, source) for each in around[-1].body])
    if not found:
        return None
    # The values of its other variables are gone, so no expression may use them.
    hidden = sorted({each for function in around for each in _locals(function)})
    return found._replace(later=[*found.later, ast.Global(hidden)])


def assigned_to(name: str, statement: ast.stmt) -> ast.expr | None:
    """The expression whose value the statement gives to the name."""
    match statement:
        case ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=node):
            pairs = [(target, node)]
            if isinstance(target, ast.Tuple) and isinstance(node, ast.Tuple):
                # After a starred entry the places no longer match.
                starred = any(isinstance(e, ast.Starred) for e in (*target.elts, *node.elts))
                pairs = [] if starred else list(zip(target.elts, node.elts, strict=False))
            return next((value for stored, value in pairs if ast.unparse(stored) == name), None)
        case ast.ClassDef(body=body):
            changing = [each for each in body if name in _changed_by(each)]
            node = assigned_to(name, changing[-1]) if changing else None
            # A name that the class sets is not the module's name of that spelling.
            return node if node and Definition(statement, "", body).still_means(node) else None
    return None


def has_effects(function: ast.stmt) -> bool:
    """Whether it may change one of its arguments, or anything else outside itself."""
    nodes = list(ast.walk(function))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return bool(_changed_by(_inside(function)) or arguments & {*_mutated(nodes)})


def _last_to_change(name: str, statements: list[tuple[ast.stmt, str]]) -> Definition | None:
    for index in reversed(range(len(statements))):
        statement, source = statements[index]
        if name in _changed_by(statement):
            scopes = [each for each, _ in statements if isinstance(each, _SCOPES)]
            later = [each for each, _ in statements[index + 1 :]] + list(map(_inside, scopes))
            later.append(_passed_to({each.name for each in scopes if has_effects(each)}, later))
            aliases = _with_aliases(name, later)
            if not any(aliases & _changed_in_place(each) for each in later):
                return Definition(statement, source, later)
            break
    return None


def _passed_to(functions: set[str], statements: list[ast.stmt]) -> ast.stmt:
    """What the statements pass to these functions, as one statement that changes it."""
    calls = (
        node
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions
    )
    passed = (each for call in calls for each in [*call.args, *(k.value for k in call.keywords)])
    return ast.Global([root for each in passed if (root := _root(each))])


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
    statements = []
    for source in sources:
        for each in _parsed(source):
            main = isinstance(each, ast.If) and ast.unparse(each.test) == _IS_MAIN
            ran = each.body if main and namespace["__name__"] == "__main__" else [each]  # type: ignore[attr-defined]
            statements += [(statement, source) for statement in ran]
    return statements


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
    outer = (node for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
    declared = {name for node in outer for name in node.names}
    return ast.Global(sorted(declared | ({*_mutated(nodes)} - _locals(scope))))


def _locals(scope: ast.stmt) -> set[str]:
    nodes = list(ast.walk(scope))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and _is_stored(node)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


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
            case ast.keyword(arg="out", value=out):
                targets = [out]
            case ast.Expr(value=ast.Call(func=ast.Name(id="print" | "display"))):
                pass
            # A call whose result is dropped is there for its effect: `fill_diagonal(G, 1)`.
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner), args=args)):
                targets = args if _root(owner) in ("np", "numpy") else [owner]
            case ast.Expr(value=ast.Call(args=args)):
                targets = args
        yield from filter(None, map(_root, targets))


def _root(node: ast.expr) -> str | None:
    """The `a` of `a.b[0]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
