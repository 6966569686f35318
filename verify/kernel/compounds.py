"""The kernel's hooks for complex numbers and matrices, which verify/matrices/ fills in.

That package writes them in real terms as a claim is stated. No statement holds one.
"""

from collections.abc import Callable
from typing import Any, ClassVar

PARTS = ("Re ", "Im ")
"""What stands before a complex variable's name, in the names of its two real ones."""


class Compound:
    """A complex term, or an array of terms. It does its own arithmetic with terms and numbers."""

    __slots__ = ()

    complex_terms_made: ClassVar[int] = 0
    number: ClassVar[Callable[[Any], Any]]
    """Any scalar, such as one of Python's complex numbers, as a complex term."""
    array: ClassVar[Callable[[Any], Any]] = lambda values: values
    """An array of objects as one on which NumPy's functions are right. Anything else is kept."""
    declared: ClassVar[Callable[..., Any]] = lambda name, entries: entries
    """From a declared name and its real variables, or their real and imaginary parts."""

    def as_term(self) -> Any:
        """The real term that it equals, or an error that gives the remedy."""
        raise NotImplementedError
