"""The laws of random variables. Each is a standard law, shifted and scaled."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq

from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, erf, exact, exp, pi, sqrt


@dataclass(frozen=True)
class Standard:
    support: Interval
    density: Callable[[Term], Term]
    below: Callable[[Term], Term]
    """The probability of falling below a point of the support."""
    parameters: int

    @property
    def ends(self) -> list[Term | None]:
        """Here and in what follows, None stands for an infinite end."""
        return [None if end in (BELOW, ABOVE) else exact(end) for end in self.support]

    def between(self, low: Term | None, high: Term | None) -> Term:
        upper = ONE if high is None else self.below(high)
        return upper if low is None else upper - self.below(low)


STANDARD = {
    "exponential": Standard(Interval(fmpq(0), ABOVE), lambda u: exp(-u), lambda u: 1 - exp(-u), 1),
    "uniform": Standard(Interval(fmpq(0), fmpq(1)), lambda u: ONE, lambda u: u, 2),
    "normal": Standard(
        Interval(BELOW, ABOVE),
        lambda u: exp(-(u**2) / 2) / sqrt(2 * pi),
        lambda u: (1 + erf(u / sqrt(2))) / 2,
        2,
    ),
}


@dataclass(frozen=True, eq=False)
class Law:
    """The law of a random variable, as `exponential(1)`, `uniform` and `normal` return it."""

    kind: str
    parameters: tuple[Term, ...]

    @property
    def scale(self) -> Term:
        first, last = self.parameters[0], self.parameters[-1]
        return last - first if self.kind == "uniform" else last

    @property
    def valid(self) -> Formula:
        return Formula("lt", ZERO, self.scale)

    def value(self, standard: Term) -> Term:
        """The random variable, in terms of one that has the standard law."""
        shift = ZERO if self.kind == "exponential" else self.parameters[0]
        value: Term = shift + self.scale * standard
        return value
