"""The functions of the language that take complex values as well as real ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.verify.kernel import terms
from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.terms import variable
from powerproof.verify.matrices.scalars import Complex, lifted
from powerproof.verify.matrices.written import is_complex, objects, result


def exact(number: Any) -> Any:
    """A number (or an array of them) as a term: `exact("1/3")`, `exact(0.1)`, `exact([1, 2j])`."""
    return _each(lambda z: z.as_term() if z.is_real else z, terms.exact, number)


def exp(values: Any) -> Any:
    """The exponential: `1 - exp(-snr)` or `exp(1j * theta)`. Arrays go entry by entry."""
    return _each(Complex.exp, terms.exp, values)


def real(values: Any) -> Any:
    """The real part: `real(w.conj() @ h)`. Arrays go entry by entry."""
    return _as_terms(values).real


def imag(values: Any) -> Any:
    """The imaginary part: `imag(z * w)`. Arrays go entry by entry."""
    return _as_terms(values).imag


def declared(name: str, re: Any, im: Any = None) -> Any:
    """What a claim receives for a name, from the real variables of its one or two parts."""

    def entry(x: terms.Term, y: terms.Term) -> Complex:
        return Complex(x, y, variable(x.value.partition(" ")[2]))

    entries = re if im is None else np.frompyfunc(entry, 2, 1)(re, im)
    return result(entries, variable(name)) if isinstance(entries, np.ndarray) else entries


def _as_terms(values: Any) -> Any:
    plain = isinstance(values, np.ndarray) and not isinstance(values, Compound)
    return exact(values) if plain or not hasattr(values, "shape") else values


def _each(on_complex: Callable[[Complex], Any], on_real: Callable[[Any], Any], values: Any) -> Any:
    if isinstance(values, terms.AnySize):
        return terms.elementwise(lambda entry: _each(on_complex, on_real, entry), values)
    if not is_complex(values):
        return on_real(values)
    entries = np.frompyfunc(lambda entry: on_complex(lifted(entry)), 1, 1)(objects(values))
    return result(entries, None)
