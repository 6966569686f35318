"""LaTeX as MathML that is safe to embed and can break across lines.

latex2mathml's own output is neither: it passes markup in \\text, \\href and \\style through. So we
take its tree, and write out only the elements and attributes that set mathematics.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH = 20_000

_TOKENS = {"mi", "mn", "mo", "mtext"}
_ELEMENTS = _TOKENS | {
    *("mrow", "mfrac", "msqrt", "mroot", "mspace", "mstyle", "mphantom", "mtable", "mtr", "mtd"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover"),
}
_ATTRIBUTES = {
    *("accent", "displaystyle", "fence", "form", "largeop", "linethickness", "lspace", "rspace"),
    *("mathvariant", "movablelimits", "stretchy", "width"),
}
_BETWEEN_CLAUSES, _WITHIN_CLAUSE = "∧∨⟹:", "=<>≤≥≠+−·,"
_UNBROKEN, _UNSTACKED = 32, 70
"""Characters in the longest bracket that stays on one line, and under a bar that fits on paper."""


def typeset(latex: str) -> Markup:
    """LaTeX that cannot be typeset is shown as it was written."""
    return Markup(convert(latex)) or Markup('<code class="latex">{}</code>').format(latex)


@lru_cache(maxsize=4096)
def convert(latex: str) -> str:
    """Empty if the LaTeX is malformed. Browsers do not wrap a <math>, so there may be several."""
    # A macro can expand without end.
    if len(latex) > MAX_LENGTH or any(word in latex for word in (r"\def", "newcommand", "newenv")):
        return ""
    try:
        clauses = _split(_flattened(_spaced(convert_to_element(latex)[0])), _BETWEEN_CLAUSES)
        written = ["<wbr>".join(map(_math, _split(clause, _WITHIN_CLAUSE))) for clause in clauses]
    except Exception:  # latex2mathml's errors share no base class, and include IndexError
        return ""
    if len(written) == 1:
        return written[0]
    return "".join(f'<span class="clause">{clause}</span>' for clause in written)


def _spaced(root: Element) -> Element:
    """As in TeX: no room around a slash, or around a minus that has nothing on its left."""
    for parent in root.iter():
        before = "("
        for element in parent:
            text = _text(element)
            if text == "/" or (text == "−" and before in set("([,=<>≤≥")):
                element.attrib |= {"lspace": "0", "rspace": "0"}
            before = text
    return root


def _split(elements: Iterable[Element], operators: str) -> list[list[Element]]:
    """Runs that each end with one of the operators."""
    runs: list[list[Element]] = [[]]
    for element in elements:
        runs[-1].append(element)
        if element.tag == "mo" and _text(element) in set(operators) and not element.get("lspace"):
            element.set("form", "infix")
            runs.append([])
    return [run for run in runs if run]


def _math(run: list[Element]) -> str:
    return f"<math>{''.join(map(_markup, run))}</math>"


def _flattened(row: Iterable[Element]) -> Iterator[Element]:
    """Long brackets, and powers, fractions and roots of them, opened so that they can wrap."""
    for element in row:
        widest = max(map(_length, element), default=0) if element.tag == "mfrac" else 0
        if element.tag == "mrow" and _length(element) > _UNBROKEN:
            for inner in _flattened(element):
                if inner.get("fence"):
                    inner.set("stretchy", "false")
                yield inner
        elif element.tag == "msup" and _length(element[0]) > _UNBROKEN:
            *base, last = _flattened(element[:1])
            yield from (*base, _element("msup", last, element[1]))
        elif widest > _UNSTACKED and "linethickness" not in element.attrib:
            top, bottom = ([part] if _length(part) == 1 else _bracketed([part]) for part in element)
            yield from _bracketed([*top, _operator("/"), *bottom])
        elif element.tag == "msqrt" and _length(element) > _UNSTACKED:
            yield from (_operator("√"), *_bracketed(element))
        else:
            yield element


def _bracketed(row: Iterable[Element]) -> list[Element]:
    return [_operator("("), *_flattened(row), _operator(")")]


def _operator(symbol: str) -> Element:
    operator = Element("mo", stretchy="false")
    operator.text = symbol
    return operator


def _element(tag: str, *children: Element) -> Element:
    parent = Element(tag)
    parent.extend(children)
    return parent


def _length(element: Element) -> int:
    return len(unescape("".join(element.itertext())))


def _text(element: Element) -> str:
    # The converter leaves character references in its text.
    return unescape(element.text or "")


def _markup(element: Element) -> str:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    if tag == "mrow" and len(element) == 1 and element[0].tag != "mo":
        return _markup(element[0])
    text = _text(element) if tag in _TOKENS else ""
    if tag == "mi" and text.startswith("\\") and len(text) > 1:
        raise ValueError(f"unknown command {text}")
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError("a control character")
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"
