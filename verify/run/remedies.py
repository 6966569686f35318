"""Remedies for errors that come out of Python or NumPy, where the engine cannot word its own."""

import linecache
import re
from traceback import FrameSummary

from powerproof.verify.kernel.literals import StatementError

_BY_MESSAGE = {
    r"\bSizedArray\b": (
        "an array of any size has only some of NumPy's spellings: write it by index, "
        "as in total(lambda k: p[k], K)"
    ),
    r"expected a sequence of integers or a single integer|only integers, slices": (
        "NumPy takes no size or index of a total here: use np.ones_like(p), "
        'or total(lambda k: ..., K) with array("K", ...)'
    ),
    r"ufunc '.*' not supported|dtype object|object arrays|\bTerm\b": (
        "it may need numbers: on terms, use the functions of powerproof.verify"
    ),
}
_ABOUT_NUMBERS = ("a term is not a float", "a term has no truth value")
_ARANGE = "np.arange needs a fixed size: an index is a term, as in total(lambda k: k * p[k], K)"


def with_remedy(error: BaseException, place: FrameSummary | None) -> str:
    """The error in one line. `place` is the last frame in the claim's own code."""
    message = " ".join(str(error).split())[:500]
    if isinstance(error, StatementError):
        in_arange = place and message.startswith(_ABOUT_NUMBERS) and _calls_arange(place)
        return _ARANGE if in_arange else message
    remedies = (f"; {remedy}" for sign, remedy in _BY_MESSAGE.items() if re.search(sign, message))
    return f"{type(error).__name__}: {message}{next(remedies, '')}"


def _calls_arange(place: FrameSummary) -> bool:
    """np.arange is compiled and leaves no frame, so a term cannot tell it from an `if`."""
    line = linecache.getline(place.filename, place.lineno or 0).encode()
    return bool(re.match(rb"[\w.]*arange\(", line[place.colno :]))
