"""Terms and formulas as plain text and as LaTeX, exactly as stated: nothing is simplified."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from powerproof.verify.kernel.compounds import PARTS
from powerproof.verify.kernel.indices import whole as as_whole
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval, enclose
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    ZERO,
    Formula,
    Node,
    Term,
    UnknownOperator,
    defined,
    ordered,
    substitute,
)
from powerproof.verify.matrices.labels import is_label
from powerproof.verify.report import averages, matrix_notation
from powerproof.verify.report.complex_parts import as_complex
from powerproof.verify.report.lettering import lettered, letters_used, subscripted

_IMPLIES, _OR, _AND, _RELATION, _SUM, _SERIES, _PRODUCT, _POWER, _ATOM = range(9)
_INFIX = {
    "implies": (_IMPLIES, " ⟹ ", r" \;\Longrightarrow\; "),
    "or": (_OR, " or ", r" \;\lor\; "),
    "and": (_AND, " and ", r" \;\land\; "),
    "lt": (_RELATION, " < ", " < "),
    "le": (_RELATION, " ≤ ", r" \le "),
    "eq": (_RELATION, " = ", " = "),
    "ne": (_RELATION, " ≠ ", r" \ne "),
    "succ": (_RELATION, " ≻ ", r" \succ "),
    "succeq": (_RELATION, " ⪰ ", r" \succeq "),
    "matmul": (_PRODUCT, " ", r" \, "),
    "entrywise": (_PRODUCT, "∘", r" \circ "),
    "add": (_SUM, " + ", " + "),
    "sub": (_SUM, " - ", " - "),
    "mul": (_PRODUCT, "·", r" \cdot "),
    "div": (_PRODUCT, "/", ""),
}
_GREEK = set(
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi "  # noqa: SIM905
    "psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega".split()
)
_NAME = re.compile(r"([^\W\d_]+)(\*?)_?([^\W_]*)(?:\[([\da-z,]+)\])?('*)")
_ELIDED_DEPTH, _WORTH_SHOWING, _OPERATOR = 6, 20, 3
_MOST_ZEROS, _LONGEST_RUN = 20, 4
_WORTH_NAMING, _MOST_TO_ABBREVIATE = 9, 600
"""In operations."""

UNUSED = "·"
"""An entry of an array that the statement does not mention."""
COMPLEX = Interval(BELOW, ABOVE)
"""This very object stands for the range of a complex variable."""


class _Shown(NamedTuple):
    text: str
    latex: str
    binding: int = _ATOM

    def within(self, binding: int) -> "_Shown":
        if self.binding >= binding:
            return self
        return _Shown(f"({self.text})", rf"\left({self.latex}\right)")


_ELLIPSIS = _Shown("…", r"\cdots")


def text(node: Node, limit: int = 1_500) -> str:
    """At most about `limit` characters: parts that do not fit are replaced by an ellipsis."""
    return _show(lettered(as_complex(node)), limit).text


def latex(node: Node, limit: int = 1_500) -> str:
    return _show(lettered(as_complex(node)), limit).latex


def name_latex(name: str) -> str:
    parts = _NAME.fullmatch(name)
    if not parts:
        return r"\text{" + re.sub(r"[\\{}$`]", "", name).replace("_", " ") + "}"

    def word(letters: str) -> str:
        if letters in _GREEK:
            return f"\\{letters}"
        return letters if len(letters) == 1 or letters.isdigit() else rf"\text{{{letters}}}"

    below = ",".join(filter(None, [parts[3] and word(parts[3]), parts[4]]))
    above = f"^{{*{parts[5]}}}" if parts[2] else parts[5]
    return word(parts[1]) + (f"_{{{below}}}" if below else "") + above


def labels(root: Node) -> list[Term]:
    """The named terms under `root`, outermost first."""
    named = (n for n in reversed(ordered(root)) if isinstance(n, Term) and n.op == "named")
    return [node for node in named if not is_label(node)]


def abbreviated(formula: Formula, most: int) -> tuple[Formula, list[Term]]:
    """The same formula with names for up to `most` long subterms that recur, and those terms."""
    nodes = ordered(formula)
    if len(nodes) > _MOST_TO_ABBREVIATE:
        return formula, []
    uses: Counter[Node] = Counter([formula])
    for node in reversed(nodes):
        if uses[node]:
            uses.update(node.args if node.op in ("named", *AVERAGES) else _shown_args(node))
    for shortest in itertools.count(_WORTH_NAMING, _WORTH_NAMING):
        recurring: list[Node] = []
        length: dict[Node, int] = {}
        for node in nodes:
            length[node] = 1 + sum(length.get(arg, len(ordered(arg))) for arg in _shown_args(node))
            if isinstance(node, Term) and uses[node] > 1 and length[node] >= shortest:
                recurring.append(node)
                length[node] = 1
        if len(recurring) <= most:
            break
    taken = {node.value for node in nodes if node.op in ("var", "named")}
    free = (name for n in itertools.count(1) if (name := f"T{n}") not in taken)
    letters = letters_used(formula)
    names = {node: subscripted(next(free), letters[node]) for node in recurring}
    rebuilt: dict[Node, Any] = {}
    for node in nodes:
        same = type(node)(node.op, *(rebuilt[arg] for arg in node.args), value=node.value)
        rebuilt[node] = Term("named", same, value=names[node]) if node in names else same
    return rebuilt[formula], [rebuilt[node] for node in recurring]


def size_text(names: Sequence[str], least: fmpq) -> tuple[str, str]:
    """`K in {2, 3, …}`, as text and as LaTeX."""
    first, typeset = f"{least}, {least + 1}", ", ".join(map(name_latex, names))
    return f"{', '.join(names)} in {{{first}, …}}", rf"{typeset} \in \{{{first}, \ldots\}}"


def range_text(names: Sequence[str], interval: Interval, shape: Sequence[Any]) -> tuple[str, str]:
    """`x, y in [0, 1]` or `g in [0, 1]^(2×2)`, as text and as LaTeX."""
    low, high = interval
    left = ("(-∞", r"(-\infty") if low is BELOW else tuple("[" + s for s in _number(low)[:2])
    right = ("∞)", r"\infty)") if high is ABOVE else tuple(s + "]" for s in _number(high)[:2])
    plain, typeset = f"{left[0]}, {right[0]}", f"{{{left[1]}, {right[1]}}}"
    if low is BELOW and high is ABOVE:
        typeset = r"\mathbb{R}"
    if interval is COMPLEX:
        plain, typeset = "ℂ", r"\mathbb{C}"
    if shape:
        sizes = "×".join(map(str, shape))
        plain += f"^({sizes})" if len(shape) > 1 else f"^{sizes}"
        typeset += (
            "^{"
            + r" \times ".join(name_latex(n) if isinstance(n, str) else str(n) for n in shape)
            + "}"
        )
    return f"{', '.join(names)} in {plain}", rf"{', '.join(map(name_latex, names))} \in {typeset}"


def exactly(term: Term) -> str:
    """A rational as `Fraction` reads it, however long: "3/7", or "3e-40" for a round one."""
    if term.op != "const":
        return text(term)
    parts = [str(term.value.p), str(term.value.q)]
    top, bottom = (part.rstrip("0") for part in parts)
    exponent = len(parts[0]) - len(top) - len(parts[1]) + len(bottom)
    if bottom == "1" and abs(exponent) > _MOST_ZEROS:
        return f"{top}e{exponent}"
    return str(term.value)


def arrays(point: Mapping[str, str]) -> dict[str, NDArray[Any]]:
    """Entries such as `g[0,1]` put together again. A scalar or a lone entry has no axes."""
    members: dict[str, dict[tuple[int, ...], str]] = {}
    for name in point:
        stem, _, index = name.removesuffix("]").partition("[")
        members.setdefault(stem, {})[tuple(map(int, index.split(","))) if index else ()] = name
    grouped: dict[str, NDArray[Any]] = {}
    for stem, names in members.items():
        if len(names) == 1:
            grouped |= {name: np.array(point[name], object) for name in names.values()}
            continue
        grouped[stem] = np.full(np.max(list(names), axis=0) + 1, UNUSED, object)
        for position, name in names.items():
            grouped[stem][position] = point[name]
    return grouped


def whole_name(name: str) -> str:
    """Of the complex variable, for one of its two parts."""
    return name.partition(" ")[2] if name.startswith(PARTS) else name


def spelled(point: Mapping[str, Term], spell: Callable[[Term], str]) -> dict[str, str]:
    """The value of each declared entry as text. The parts of a complex one are put together."""
    return {
        name: spell(point[name])
        if name in point
        else matrix_notation.complex_number([point.get(p + name, ZERO) for p in PARTS], spell)
        for name in dict.fromkeys(map(whole_name, point))
    }


def point_text(
    point: Mapping[str, Term], prefix: str = "", limit: int = 24, *, runs: bool = False
) -> str:
    """About `limit` numbers at most, with arrays as nested lists. `runs` counts equal entries."""

    def nested(entries: str | list[Any]) -> str:
        return entries if isinstance(entries, str) else f"[{', '.join(map(nested, entries))}]"

    shown = []
    for name, entries in arrays(spelled(point, lambda value: text(value, 60))).items():
        if limit <= 0:
            shown.append("…")
            break
        entries = _in_runs(entries) if runs and entries.ndim == 1 else entries
        fits = entries.size <= limit
        shown.append(f"{name} = {nested(entries.tolist()) if fits else '[…]'}")
        limit -= entries.size if fits else 1
    return prefix + ", ".join(shown) if point else ""


def _in_runs(entries: NDArray[Any]) -> NDArray[Any]:
    shown = []
    for entry, run in itertools.groupby(entries):
        count = len(list(run))
        shown += [f"{entry} ({count} times)"] if count > _LONGEST_RUN else [entry] * count
    return np.array(shown, object)


def decimals(terms: Sequence[Term], point: Mapping[str, Term], digits: int = 6) -> list[str]:
    """The terms' values at the point: exact if that is short, otherwise certain digits."""
    # One root, so that what the terms share is evaluated once.
    root = averages.evaluable(substitute(Formula("and", *map(defined, terms)), point))
    shown: dict[int, str] = {}
    for bits in (128, 1024, 8192):
        values = enclose(root, {}, bits)
        ranges = [values[arg.args[0]] for arg in root.args]
        for index, value in enumerate(ranges):
            if not (value and value.bounded):
                continue
            if value.low == value.high and value.low.height_bits() <= 20:
                shown[index] = str(value.low)
            elif (value.high - value.low) * 10 ** (digits + 1) <= abs(value.low):
                shown[index] = arb(value.low).str(digits, radius=False)
            elif max(-value.low, value.high) * 2**500 < 1 and value.low <= 0 <= value.high:
                shown[index] = "0 (to 150 places)"
        if len(shown) == len(terms):
            break
    return [shown.get(index, "out of range") for index in range(len(terms))]


def _number(value: fmpq) -> _Shown:
    if value < 0:
        positive = _number(-value)
        return _Shown("-" + positive.text, "-" + positive.latex, _SUM)
    if value.height_bits() > 130:
        rounded = arb(value).str(8, radius=False)
        return _Shown(f"≈{rounded}", rf"\text{{≈{rounded}}}", _SUM)
    if value.q == 1:
        return _Shown(str(value), str(value))
    return _Shown(str(value), rf"\frac{{{value.p}}}{{{value.q}}}", _PRODUCT)


def _show(node: Node, limit: int, depth: int = _ELIDED_DEPTH) -> _Shown:
    """From the top down, so that the cost follows what is printed and not the size of the term."""
    if whole := _whole(node, limit):
        return whole
    if not depth or limit < _WORTH_SHOWING:
        return _ELLIPSIS
    args = _shown_args(node)
    if node.op in ("and", "or") and len(args) > 2:
        return _compose(node, _leading(args, limit, depth))
    # Short operands stay whole, and the long ones share the room that is left.
    short = [_whole(arg, limit // len(args)) for arg in args]
    room = limit - sum(len(shown.text) + _OPERATOR for shown in short if shown)
    parts = [
        shown or _show(arg, room // short.count(None), depth - 1)
        for arg, shown in zip(args, short, strict=True)
    ]
    if node.op not in RELATIONS and all(part is _ELLIPSIS for part in parts):
        return _ELLIPSIS
    return _compose(node, parts)


def _leading(clauses: Sequence[Node], limit: int, depth: int) -> list[_Shown]:
    """Clauses tend to be alike, so a few whole ones say more than pieces of them all."""
    shown = [_show(clauses[0], limit, depth - 1)]
    for clause in clauses[1:]:
        limit -= len(shown[-1].text) + _OPERATOR
        if not (whole := _whole(clause, limit)):
            return [*shown, _ELLIPSIS]
        shown.append(whole)
    return shown


def _whole(root: Node, limit: int) -> _Shown | None:
    """None if it is too long. A name or a number always fits."""
    nodes = [root]
    for node in nodes:
        nodes.extend(_shown_args(node))
        if len(nodes) > max(limit, 1):
            return None
    shown: dict[Node, _Shown] = {}
    for node in reversed(nodes):
        if node not in shown:
            shown[node] = _compose(node, [shown[arg] for arg in _shown_args(node)])
    return shown[root] if len(nodes) == 1 or len(shown[root].text) <= limit else None


def _shown_args(node: Node) -> Sequence[Node]:
    if node.op in AVERAGES:
        return averages.parts(node)
    if power := _power_of_a_number(node):
        return power
    if logarithm := _log_to_a_base(node):
        return logarithm
    return node.args[: {"named": 0, "derivative": 1}.get(node.op)]


def _power_of_a_number(node: Node) -> tuple[Term, Term] | None:
    """The base and the exponent of `2**x`, which is kept as exp(x log 2)."""
    if node.op != "exp" or node.args[0].op != "mul":
        return None
    exponent, log = node.args[0].args
    is_power = log.op == "log" and log.args[0].op == "const" and log.args[0].value > 0
    return (log.args[0], exponent) if is_power else None


def _log_to_a_base(node: Node) -> tuple[Term, Term] | None:
    """The argument and the base of `log2(x)`, which is kept as log(x) / log(2)."""
    if node.op != "div" or any(arg.op != "log" for arg in node.args):
        return None
    (argument,), (base,) = (arg.args for arg in node.args)
    return (argument, base) if base.op == "const" and base.value in (2, 10) else None


def _compose(node: Node, args: list[_Shown]) -> _Shown:
    if _log_to_a_base(node):
        inner, base = args[0], node.args[1].args[0].value
        return _Shown(f"log{base}({inner.text})", rf"\log_{{{base}}}\left({inner.latex}\right)")
    op = "rpow" if _power_of_a_number(node) else node.op
    if op == "const":
        return _number(node.value)
    if op == "float":
        return _Shown(repr(node.value.number), rf"\text{{{node.value.number!r}}}")
    if op == "bound":
        return _Shown("□", r"\square")
    if op in ("var", "named"):
        return _Shown(node.value, name_latex(node.value))
    if op in ("and", "or", "pi") and not args:
        word = {"and": "true", "or": "false"}.get(op)
        return _Shown(word, rf"\text{{{word}}}") if word else _Shown("π", r"\pi")
    if op in matrix_notation.FORMS:
        return _in_matrix_notation(node, args)
    if op in _INFIX:
        binding, plain, typeset = _INFIX[op]
        later = binding + (op in ("sub", "div", "add", "entrywise"))
        first = binding + (op == "implies")
        parts = [arg.within(later if index else first) for index, arg in enumerate(args)]
        if op == "matmul":  # A quotient or an entrywise product would run into its neighbour.
            loose = [arg.op in ("div", "entrywise") for arg in node.args]
            parts = [p.within(_ATOM) if bare else p for p, bare in zip(parts, loose, strict=True)]
        if op == "add" and node.args[1].op == "add":
            parts[1] = args[1]
        if op == "mul" and args[1].binding == _SERIES:
            parts[1], binding = args[1], _SERIES
        joined = typeset.join(part.latex for part in parts)
        if op == "div":
            joined = rf"\frac{{{args[0].latex}}}{{{args[1].latex}}}"
        return _Shown(plain.join(part.text for part in parts), joined, binding)
    if op in AVERAGES:
        return _average(node, *args)
    a, tight = args[0], args[0].within(_ATOM)
    match op:
        case "neg":
            inner = a.within(_SERIES)
            return _Shown("-" + inner.text, "-" + inner.latex, _SUM)
        case "not":
            return _Shown(f"not {tight.text}", rf"\lnot {tight.latex}", _RELATION)
        case "pow":
            return _Shown(
                f"{tight.text}^{node.value}", f"{{{tight.latex}}}^{{{node.value}}}", _POWER
            )
        case "rpow":
            exponent = args[1].latex if _shown_args(node)[1].op != "const" else args[1].text
            return _Shown(
                f"{tight.text}^{args[1].within(_ATOM).text}",
                f"{{{tight.latex}}}^{{{exponent}}}",
                _POWER,
            )
        case "sin" | "cos" | "tan" | "atan" | "tanh":
            word = "arctan" if op == "atan" else op
            return _Shown(f"{op}({a.text})", rf"\{word}\left({a.latex}\right)")
        case "total over" | "product over" | "every over":
            return _over_indices(node, *args)
        case "entry":
            stem = f"{{{a.latex}}}" if {"_", "^"} & {*a.latex} else a.latex
            plain, typeset = ",".join(i.text for i in args[1:]), ",".join(i.latex for i in args[1:])
            return _Shown(f"{a.text}[{plain.replace(' ', '')}]", f"{stem}_{{{typeset}}}")
        case "abs":
            return _Shown(f"|{a.text}|", rf"\left|{a.latex}\right|")
        case "sqrt":
            return _Shown(f"sqrt({a.text})", rf"\sqrt{{{a.latex}}}")
        case "derivative":
            operator = rf"\frac{{\partial}}{{\partial {name_latex(node.value)}}}"
            return _Shown(f"d/d{node.value}({a.text})", operator + tight.latex, _PRODUCT)
    if op not in ("log", "exp", "erf", "expint", "max", "min", "defined"):
        raise UnknownOperator(op)
    word = "E1" if op == "expint" else op
    inner_text, inner_latex = ", ".join(a.text for a in args), ", ".join(a.latex for a in args)
    return _Shown(f"{word}({inner_text})", rf"\operatorname{{{word}}}\left({inner_latex}\right)")


def _in_matrix_notation(node: Node, args: list[_Shown]) -> _Shown:
    form = matrix_notation.FORMS[node.op]
    parts = [arg.within(_ATOM) if form.tight else arg for arg in args]
    plain = form.text.format(", ".join(part.text for part in parts), node.value)
    typeset = form.latex.format(form.between.join(part.latex for part in parts), node.value)
    return _Shown(plain, typeset, _POWER if form.tight and node.op != "index" else _ATOM)


def _over_indices(node: Node, body: _Shown, k: _Shown, count: _Shown, *without: _Shown) -> _Shown:
    plain = ", ".join([f"{k.text}<{count.text}", *(f"{k.text}≠{j.text}" for j in without)])
    plain = plain.replace(" - ", "-").replace(" + ", "+")
    others = "".join(rf",\, {k.latex} \ne {j.latex}" for j in without)
    if node.op == "every over":
        typeset = rf"\forall\, {k.latex} < {count.latex}{others}:\; {body.latex}"
        return _Shown(f"for each {plain}: {body.text}", typeset, _IMPLIES)
    sign, command = ("Σ", r"\sum") if node.op == "total over" else ("Π", r"\prod")
    name, offset = as_whole(node.args[2]) or ("", 0)
    last = name_latex(name) + f"{offset - 1:+}" * (offset != 1) if name else str(offset - 1)
    # A product's factor is bracketed, or it would be unclear how far the sign reaches.
    body = body.within(_SERIES if node.op == "total over" else _POWER)
    typeset = rf"{command}_{{{k.latex}=0{others}}}^{{{last}}} {body.latex}"
    return _Shown(f"{sign}_{{{plain}}} {body.text}", typeset, _SERIES)


def _average(node: Node, body: _Shown, variable: _Shown, *parameters: _Shown) -> _Shown:
    first, last = parameters[0], parameters[-1]
    if node.value.law == "exponential":  # Exp(λ) alone would be read as a rate.
        law = f"Exp(mean {first.text})", rf"\operatorname{{Exp}}(\text{{mean }} {first.latex})"
    else:
        letter = node.value.law[0].upper()
        law = (
            f"{letter}({first.text}, {last.text})",
            rf"\mathcal{{{letter}}}({first.latex}, {last.latex})",
        )
    sign = ("E", r"\mathbb{E}") if node.op == "expectation" else ("Pr", r"\operatorname{Pr}")
    return _Shown(
        f"{sign[0]}_{{{variable.text} ~ {law[0]}}}[{body.text}]",
        rf"{sign[1]}_{{{variable.latex} \sim {law[1]}}}\left[{body.latex}\right]",
    )


Node.shown = text
