"""Mathematics as ordinary HTML on one line, because browsers copy MathML one symbol a line.

Marks such as ^ and _ are there for whoever copies the text, and are hidden on the page.
"""

import unicodedata
from xml.etree.ElementTree import Element, fromstring

from markupsafe import Markup, escape

from powerproof.verify.report import mathml

_SPACED = set("=<>≤≥≠≈∼≡∈∉⊂⊆→↦⟹⇒⇔+−±×∧∨⊗")
_FUNCTIONS = {
    "log",
    "ln",
    "exp",
    "sin",
    "cos",
    "tan",
    "tanh",
    "arctan",
    "det",
    "min",
    "max",
    "sup",
    "inf",
}
_ACCENTS = {"¯": "\u0304", "―": "\u0305", "^": "\u0302", "~": "\u0303", "˙": "\u0307"}
_SCRIPTS = {
    **{"msub": ["sub"], "msup": ["sup"], "msubsup": ["sub", "sup"]},
    **{"munder": ["sub"], "mover": ["sup"], "munderover": ["sub", "sup"]},
}


def typeset(latex: str) -> Markup:
    if not (converted := mathml.convert(latex)):
        return mathml.typeset(latex)
    pieces = fromstring(f"<p>{converted.replace('<wbr>', '')}</p>").iter("math")
    row = _row([element for piece in pieces for element in piece], spaced=True)
    return Markup('<span class="math">{}</span>').format(row.strip())


def _row(elements: list[Element], *, spaced: bool) -> Markup:
    written, before = Markup(), ""
    for element in elements:
        text, piece = element.text or "", _written(element, spaced)
        if text in _SPACED and spaced and not element.get("lspace"):
            piece = Markup("\u00a0{} ").format(piece)
        elif (text in (",", ";", ":") and spaced) or text in _FUNCTIONS:
            adjoins = text in _FUNCTIONS and written and before not in {*_SPACED, *"([,/"}
            piece = Markup(" " * bool(adjoins)) + piece + (" " if text in ",;:" else "\u2009")
        elif element.tag == "mfrac" and len(elements) > 1 and not _alone(element, elements):
            piece = Markup("({})").format(piece)
        written, before = written + piece, text
    return Markup(str(written).replace("\u2009(", "(").replace("\u2009", " "))


def _alone(fraction: Element, row: list[Element]) -> bool:
    """Whether nothing multiplies it, so that it needs no brackets."""
    at = row.index(fraction)
    neighbours = [*row[max(at - 1, 0) : at], *row[at + 1 : at + 2]]
    return all(each.text in _SPACED - {"×", "⊗"} or each.text == "," for each in neighbours)


def _written(element: Element, spaced: bool) -> Markup:
    children, text = list(element), element.text or ""
    match element.tag, children:
        case "mi", _ if len(text) == 1 and text.isalpha() and not element.get("mathvariant"):
            return Markup("<i>{}</i>").format(text)
        case "mspace", _:
            return Markup(" ")
        case "mover", [base, accent] if accent.text in _ACCENTS and _is_simple(base):
            letters = "".join(base.itertext()) + _ACCENTS[accent.text]
            return Markup("<i>{}</i>").format(unicodedata.normalize("NFC", letters))
        case tag, [base, *scripts] if tag in _SCRIPTS:
            whole = _operand(base) if base.tag == "mfrac" else _written(base, spaced)
            return whole + Markup().join(map(_script, _SCRIPTS[tag], scripts))
        case "mfrac", [top, bottom]:
            between = " choose " if element.get("linethickness") else "/"
            return _operand(top) + between + _operand(bottom)
        case "msqrt", _:
            return "√" + _operand(element if len(children) != 1 else children[0])
        case "mroot", [base, index]:
            return _operand(base) + Markup("^(1/{})").format(_operand(index))
        case "mtable", _:
            lines = (Markup(", ").join(_written(cell, spaced) for cell in tr) for tr in children)
            return Markup("; ").join(lines)
        case "mphantom", _:
            return Markup()
    return escape(text) + _row(children, spaced=spaced)


def _script(tag: str, element: Element) -> Markup:
    inner = _written(element, spaced=False)
    if inner in ("′", "″"):
        return inner
    mark = {"sub": "_", "sup": "^"}[tag]
    before, after = (mark, "") if _is_simple(element) else (mark + "(", ")")
    hidden = Markup('<span class="copied">{}</span>').format
    return Markup(f"<{tag}>{{}}</{tag}>").format(hidden(before) + inner + hidden(after))


def _operand(element: Element) -> Markup:
    inner = _row(list(element), spaced=True) if element.tag == "msqrt" else _written(element, True)
    simple = _is_simple(element) or element.tag in ("msub", "msup", "msubsup")
    return inner if simple else Markup("({})").format(inner)


def _is_simple(element: Element) -> bool:
    """One number, letter or word."""
    return sum(bool(each.text) for each in element.iter()) <= 1
