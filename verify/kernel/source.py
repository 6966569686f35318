"""What a claim's source says about its floats, which the floats themselves no longer show."""

import ast
import linecache
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from powerproof.verify.kernel.literals import StatementError, is_short

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_MAX_DEPTH = 50


class _Number(NamedTuple):
    typed: Fraction
    in_python: float


def typed_decimals(code: CodeType) -> dict[float, Fraction]:
    """The decimal behind each float literal that the function, or its file's helpers, use.

    Python rounds `1 + 1e-20` to 1 before any term sees it, so such arithmetic is refused here.
    """
    lines = linecache.getlines(code.co_filename)
    nodes = list(_reachable(_parse("".join(lines)), code.co_firstlineno))
    bindings = _bindings(nodes)

    def number(node: ast.AST | None, depth: int = 0) -> _Number | None:
        match node:
            case _ if depth > _MAX_DEPTH:
                return None
            case ast.Constant(value=int(value)) if abs(value) < 10**100:
                return _Number(Fraction(value), int(value))
            case ast.Constant(value=float(value)) if math.isfinite(value):
                text = lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset]
                return _Number(Fraction(text.decode()), value)
            case ast.Name(ctx=ast.Load()) if len(bindings[node.id]) == 1:
                return number(bindings[node.id][0], depth + 1)
            case ast.UnaryOp(op=ast.USub()) if inner := number(node.operand, depth + 1):
                return _Number(-inner.typed, -inner.in_python)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                left = number(node.left, depth + 1)
                right = left and number(node.right, depth + 1)
                return _combine(type(node.op), left, right) if left and right else None
        return None

    found: dict[float, Fraction] = {}
    for node in nodes:
        value = number(node)
        if value is None or not isinstance(value.in_python, float):
            continue
        read = Fraction(repr(value.in_python)) if is_short(value.in_python) else value.typed
        if isinstance(node, ast.Constant):
            read = found.setdefault(value.in_python, read)
        if read != value.typed:
            raise StatementError(
                f"Python rounds {_as_written(node, lines)} to {value.in_python!r}; "
                "write its numbers as exact('...')"
            )
    return found


@lru_cache(maxsize=32)
def _parse(source: str) -> ast.Module:
    return ast.parse(source)


def _as_written(node: Any, lines: list[str]) -> str:
    return f"{ast.get_source_segment(''.join(lines), node)} (line {node.lineno})"


def _combine(op: type, left: _Number, right: _Number) -> _Number | None:
    if op is ast.Pow and not (isinstance(right.in_python, int) and abs(right.in_python) < 400):
        return None
    try:
        result = _Number(*map(_OPERATORS[op], left, right))
        return result if math.isfinite(result.in_python) else None
    except ArithmeticError:
        return None


def _reachable(module: ast.Module, line: int) -> Iterator[ast.AST]:
    """The function that starts at this line, and the top-level definitions that it leads to."""
    definitions: dict[str, list[ast.AST]] = defaultdict(list)
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef):
            definitions[statement.name].append(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            for name in _bindings(list(ast.walk(statement))):
                definitions[name].append(statement)
    roots: list[ast.AST] = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) == line
    ]
    seen: set[ast.AST] = set()
    for root in roots:
        for node in ast.walk(root):
            if node not in seen:
                seen.add(node)
                yield node
            if isinstance(node, ast.Name):
                # Another claim, named as a dependency, answers for its own numbers.
                named = definitions.pop(node.id, [])
                roots.extend(d for d in named if not getattr(d, "decorator_list", None))


def _bindings(nodes: list[ast.AST]) -> dict[str, list[ast.expr | None]]:
    """For each name, every expression assigned to it; None where that is not known."""
    values: dict[ast.AST, ast.expr | None] = {}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=parts)):
                values |= zip(names, parts, strict=False)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                values[target] = node.value
            case ast.arguments():
                values |= zip(node.kwonlyargs, node.kw_defaults, strict=True)
                values |= zip(node.args[::-1], node.defaults[::-1], strict=False)
    bindings: dict[str, list[ast.expr | None]] = defaultdict(list)
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                bindings[name].append(values.get(node))
    return bindings
