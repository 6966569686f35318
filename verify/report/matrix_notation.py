"""The notation of complex numbers and matrices."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from powerproof.verify.kernel.terms import ZERO, Term

_MOST_PLACES = 20


class Form(NamedTuple):
    """In the two templates, {0} stands for the arguments and {1} for an index."""

    text: str
    latex: str
    tight: bool = False
    """Whether its argument needs brackets, as under an exponent."""
    between: str = ", "


FORMS = {
    "unit": Form("j", r"\mathrm{{j}}"),
    "identity": Form("I", "I"),
    "adjoint": Form("{0}^H", r"{{{0}}}^{{H}}", tight=True),
    "transpose": Form("{0}^T", r"{{{0}}}^{{T}}", tight=True),
    "conj": Form("{0}^*", r"{{{0}}}^{{*}}", tight=True),
    "inverse": Form("{0}^-1", r"{{{0}}}^{{-1}}", tight=True),
    "index": Form("{0}[{1}]", r"{{{0}}}_{{{1}}}", tight=True),
    "norm": Form("‖{0}‖", r"\left\|{0}\right\|"),
    "frobenius": Form("‖{0}‖_F", r"\left\|{0}\right\|_{{F}}"),
    "rows": Form("[{0}]", r"\begin{{pmatrix}} {0} \end{{pmatrix}}", between=r" \\ "),
    "row": Form("[{0}]", "{0}", between=" & "),
    **{
        word: Form(word + "({0})", r"\operatorname{{" + word + r"}}\left({0}\right)")
        for word in ("det", "tr", "diag", "Re", "Im")
    },
}


def complex_number(parts: list[Term], spell: Callable[[Term], str]) -> str:
    """Exactly, and where the parts are short decimals as Python's `complex` reads it: "0.5-2j"."""
    real, imag = parts
    if imag is ZERO:
        return _decimal(real) or spell(real)
    negative = imag.op == "const" and imag.value < 0
    size = -imag if negative else imag
    first = "" if real is ZERO else _decimal(real) or spell(real)
    sign = "-" if negative else "+" if first else ""
    return f"{first}{sign}{_decimal(size) or f'({spell(size)})'}j"


def _decimal(number: Term) -> str:
    """Empty unless it is a short decimal."""
    if number.op != "const" or number.value.height_bits() > 64:
        return ""
    scaled = number.value * 10**_MOST_PLACES
    if scaled.q != 1:
        return ""
    return f"{Decimal(f'{scaled.p}e-{_MOST_PLACES}'):f}".rstrip("0").rstrip(".")
