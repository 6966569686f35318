r"""Reading `$\beta$` as it was typed, in a string where Python took `\b` for a backspace."""

import inspect
import re
import sys
from typing import Any

_LETTERS = dict(zip("\a\b\f\v\r\t\n ", "abfvrtnt", strict=True))
_MATHEMATICS = re.compile(r"\$[^$]+\$")
_ESCAPED = re.compile(r"([\a\b\f\v\r\t\n]| +)([a-zA-Z]+)")


def as_typed(text: str, written_in: Any = None, *, docstring: bool = False) -> str:
    """Put back the LaTeX commands between dollars that begin like one of Python's escapes.

    White space may be what it seems, so there the source of the function `written_in` decides.
    """

    def command(found: re.Match[str]) -> str:
        character = found[1][0]
        typed = f"\\{_LETTERS[character]}{found[2]}"
        if character == " ":
            # From Python 3.13, a docstring's tabs are already spaces.
            eaten = docstring and sys.version_info >= (3, 13) and _in_source(typed, written_in)
        else:
            eaten = character != "\n" or _in_source(typed, written_in) is not False
        # In a raw string the command would have survived.
        return " " * (character == " ") + typed if eaten and typed not in text else found[0]

    def mathematics(found: re.Match[str]) -> str:
        return _ESCAPED.sub(command, found[0]).replace("$ \\", "$\\")

    return _MATHEMATICS.sub(mathematics, text) if isinstance(text, str) else text


def _in_source(command: str, function: Any) -> bool | None:
    """None if there is no source."""
    try:
        return bool(re.search(re.escape(command) + "(?![a-zA-Z])", inspect.getsource(function)))
    except (OSError, TypeError):
        return None
