"""What the constants of compiled code stand for.

Python folds `1 + 1e-20` to 1.0 as it compiles, and gives equal constants of one file one object.
So a constant is known only if every place that could have made it means the same number.
"""

import ast
import copy
import dis
import linecache
import math
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple, cast

from powerproof.verify.kernel.floats.numbers import Exact, ExactComplex, Whole

_ARITHMETIC = ast.Constant | ast.BinOp | ast.UnaryOp | ast.Tuple | ast.Subscript
_ABSORBED_CHARACTERS = len("+1e-17")
_NOT_THE_USER_S = (sysconfig.get_path("stdlib"), "<string>", "<frozen")


class _Reading(NamedTuple):
    line: int
    rounded: float
    exact: Fraction | None


_homes: dict[int, tuple[complex, CodeType]] = {}
"""By identity, each float constant of the code that has been seen, and the outermost such code."""
_seen: dict[int, CodeType] = {}
# Free-threaded builds share constants between files, so identity shows nothing there.
_IDENTITY_HOLDS = eval("0.25") is not eval("0.25")


def remember_running_code() -> None:
    """A module's code is dropped once it has run, while its constants live on."""
    frame: Any = sys._getframe()
    running = []
    while frame:
        running.append(frame.f_code)
        frame = frame.f_back
    for code in reversed(running):
        _remember(code)


def programs_of(namespace: dict[str, Any]) -> list[CodeType]:
    """The code without source that is running at the top level of this namespace."""
    return [
        frame.f_code
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_globals is namespace
        and frame.f_code.co_name == "<module>"
        and not source_of(frame.f_code.co_filename)
    ]


def _remember(code: CodeType) -> None:
    if id(code) not in _seen:
        _seen[id(code)] = code
        for number in _floats_in(code):
            _homes.setdefault(id(number), (number, code))


def _on_event(event: str, args: tuple[Any, ...]) -> None:
    """Python reports each module and notebook cell as it starts, so its constants stay known."""
    if event == "exec" and isinstance(args[0], CodeType):
        file = args[0].co_filename
        if "-packages" not in file and not file.startswith(_NOT_THE_USER_S):
            _remember(args[0])


def typed_value(number: float) -> Fraction | None:
    """The exact value, if this very object is a constant of code that is or was running."""
    return _agreed(number, _readings_at_home(number))


def typed_complex(number: Any) -> ExactComplex:
    """The same for each part of a complex number."""
    return _with_exact_parts(number, _readings_at_home(number))


def _readings_at_home(number: complex) -> list[_Reading]:
    if id(number) not in _homes:
        remember_running_code()
    if id(number) not in _homes or not _IDENTITY_HOLDS:
        return []
    code = _homes[id(number)][1]
    if source := source_of(code.co_filename):
        return _spelled(source)
    return _measured(code, nested=True) if code.co_name == "<module>" else []


def _with_exact_parts(number: complex, readings: list[_Reading]) -> ExactComplex:
    parts = ((part, _agreed(part, readings)) for part in _parts(number))
    return ExactComplex(*(part if exact is None else Exact(part, exact) for part, exact in parts))


def _parts(number: complex) -> list[Any]:
    return [number.real, number.imag] if isinstance(number, complex) else [number]


def with_exact_constants(code: CodeType) -> CodeType:
    """The same code, with an Exact for each float that is known and a Whole for each integer."""
    if source := source_of(code.co_filename):
        lines = [code.co_firstlineno, *(line for *_, line in code.co_lines() if line)]
        last = max([*lines, *(end for _, end, *_ in code.co_positions() if end)])
        readings = [each for each in _spelled(source) if min(lines) <= each.line <= last]
    else:
        readings = _measured(code, nested=False)

    def convert(constant: Any) -> Any:
        match constant:
            case CodeType():
                return with_exact_constants(constant)
            case tuple():
                return tuple(map(convert, constant))
            case float() if (exact := _agreed(constant, readings)) is not None:
                return Exact(constant, exact)
            case complex():
                return _with_exact_parts(constant, readings)
        return Whole(constant) if type(constant) is int else constant

    return code.replace(co_consts=convert(code.co_consts))


def evaluate_exactly(node: ast.expr, source: str, names: dict[str, Any]) -> Any:
    """The value of an expression of `source`, with its literals as they are spelled there."""
    lines = source.encode().splitlines()
    literals: list[Any] = []

    class Literals(ast.NodeTransformer):
        def visit_Constant(self, leaf: ast.Constant) -> ast.expr:
            if type(leaf.value) is int:
                literals.append(Whole(leaf.value))
            elif type(leaf.value) in (float, complex):
                text = lines[leaf.lineno - 1][leaf.col_offset : leaf.end_col_offset].decode()
                size = _literal(_parts(cast(complex, leaf.value))[-1], text.rstrip("jJ"))
                imaginary = ExactComplex(Exact(0.0, Fraction(0)), size)
                literals.append(size if type(leaf.value) is float else imaginary)
            else:
                return leaf
            return ast.parse(f"__literals[{len(literals) - 1}]", mode="eval").body

    body = ast.unparse(Literals().visit(copy.deepcopy(node)))
    return eval(f"lambda __literals: ({body})", names)(literals)


def source_of(filename: str) -> str:
    """Empty for `python -`, `python -c` and `exec`."""
    linecache.checkcache(filename)
    return "" if filename in ("<stdin>", "<string>") else "".join(linecache.getlines(filename))


def _literal(rounded: float, text: str) -> float:
    try:
        decimal = Decimal(text)
    except ArithmeticError:  # Inside an f-string, Python 3.11 may give another place.
        return rounded
    spelled = float(decimal) == rounded and abs(decimal.adjusted()) < 10_000
    return Exact(rounded, Fraction(decimal)) if spelled and math.isfinite(rounded) else rounded


def _agreed(number: float, readings: list[_Reading]) -> Fraction | None:
    meanings = {each.exact for each in readings if each.rounded == number}
    return meanings.pop() if len(meanings) == 1 else None


@lru_cache(maxsize=64)
def _spelled(source: str) -> list[_Reading]:
    """Every float that Python can compute from the literals of this source as it compiles."""
    readings = []
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # The file is no longer the one that was compiled.
        return []
    for node in nodes:
        if not isinstance(node, _ARITHMETIC):
            continue
        inner = (each for each in ast.walk(node) if isinstance(each, ast.expr))
        if all(isinstance(each, _ARITHMETIC) for each in inner):
            folded = compile(ast.Expression(node), "", "eval")
            ends = [each for each in dis.get_instructions(folded) if each.opname != "RESUME"]
            if len(ends) <= 2 and type(rounded := ends[0].argval) in (float, complex):
                values = _parts(evaluate_exactly(node, source, {}))
                readings += [
                    _Reading(node.lineno, part, getattr(value, "exact", None))
                    for part, value in zip(_parts(rounded), values, strict=True)
                ]
    return readings


def _measured(code: CodeType, *, nested: bool) -> list[_Reading]:
    """Without source, only the width of each constant's text is known."""
    readings = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            readings += _measured(step.argval, nested=True) if nested else []
        elif step.opcode in dis.hasconst and step.positions:
            first, last, start, end = step.positions
            width = end - start if first == last and end and start is not None else math.inf
            typed = width < _least_width(step.argval) + _ABSORBED_CHARACTERS
            for number in (part for each in _floats_in(step.argval) for part in _parts(each)):
                known = typed and _is_ordinary(number, width)
                readings.append(_Reading(0, number, Fraction(repr(number)) if known else None))
    return readings


def _least_width(constant: Any) -> float:
    """No text for the constant is shorter. Rounding back onto it takes `+1e-17` or more besides."""
    if isinstance(constant, tuple):
        return sum(map(_least_width, constant)) + len(constant) + 1
    return min(len(repr(constant).strip("0").rstrip(".")), 3) if constant else 1


def _is_ordinary(number: float, width: float) -> bool:
    """Whether nothing shorter than `+1e-17` can round to it: no overflow, underflow or chance."""
    digits = "".join(map(str, Decimal(repr(number)).as_tuple().digits)).strip("0")
    if number == 0 or not 1e-300 < abs(number) < 1e6:
        return math.isfinite(number) and len(digits) <= 2 and width <= len("2.4e9")
    return len(digits) <= 6


def _floats_in(constant: Any) -> Iterator[complex]:
    match constant:
        case CodeType():
            yield from _floats_in(constant.co_consts)
        case tuple() | frozenset():
            for entry in constant:
                yield from _floats_in(entry)
        case float() | complex():
            yield constant


remember_running_code()  # The module that imports the engine has started already.
sys.addaudithook(_on_event)
