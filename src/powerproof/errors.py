"""The error for input that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """One line that names the cause. The command line prints it and exits with status 2."""


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, empty when nothing is close."""
    close = get_close_matches(typed, list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""
