"""Claims with every verdict and every kind of exhibit, for the report's tests."""

import numpy as np
from hypothesis import strategies

from powerproof.verify import (
    Field,
    Plot,
    Series,
    Table,
    array,
    at_most,
    claim,
    exists,
    experiment,
    for_all,
    holds_on,
    named,
    special_case,
)


def exhibits(run):
    steps = np.arange(1, 30)
    x = np.linspace(0, 1, 9)
    decay = Series("loss", steps, 0.5**steps, low=0.45**steps, high=0.55**steps)
    bound = Series(r"bound $(1 - \eta)^m$", steps, 0.9**steps, style="dashed")
    return [
        Plot("Loss against its bound", "step $m$", "loss (nats)", [decay, bound], y_log=True),
        Plot(
            "Basins",
            "x",
            "y",
            [Series("minima", [0, 1], [1, 0], style="points")],
            field=Field("end point", x, x, x > x[:, None], categories=["global", "local"]),
        ),
        Table(
            "Table I", ["users", "published", "ours"], [[5, 2.06, "2.10 ± 0.02"]], published=True
        ),
    ]


@claim(over={"x": (0, 1)}, title="squares are small", faults={"too tight": {"limit": "1/2"}})
def square(x, *, limit=1):
    r"""On the unit interval, $x^2 \le 1$."""
    return named("s", x**2) <= limit


@claim(
    over={"g": array((2, 2), (0, 1))},
    title="the determinant is at most 1",
    source="Lemma 1, repaired",
    depends_on=[square],
    erratum="Nothing is wrong here, so this is never printed.",
    headline=True,
    exhibits=exhibits,
)
def repaired(g):
    r"""For $G \in [0, 1]^{2 \times 2}$, $\det G \le 1$. Compare `as_printed`."""
    return g[0, 0] * g[1, 1] - g[0, 1] * g[1, 0] <= 1


@claim(
    title="the determinant is never negative",
    source="Lemma 1",
    origin="paper",
    part_of="Lemma 1",
    headline=True,
    expect="refuted",
    repaired_by=repaired,
    reading="The entries are any numbers in $[0, 1]$.",
    erratum=r"Write $\det G \le 1$.",
    grade="error",
    symbols={"g": r"\gamma"},
)
def as_printed():
    r"""$\det G \ge 0$."""
    return for_all(
        {"g": array((2, 2), (0, 1))},
        lambda g: g[0, 0] * g[1, 1] >= g[0, 1] * g[1, 0],
        candidates=[{"g": [["1/3", 1], ["1/2", 0]]}],
    )


@claim(title="products stay small", argument="Larger sizes follow by induction.")
def two_parts():
    """A product of numbers in the unit interval stays there."""

    def small(x):
        """The cube is at most 1."""
        return at_most(x**3, 1, tolerance=0)

    pair = for_all({"x": (0, 1), "y": (0, 1)}, lambda x, y: x * y <= 1)
    return {
        "two factors": special_case(pair, "two factors"),
        "three factors": holds_on(strategies.floats(0, 1), small, examples=20),
    }


@claim(depends_on=[two_parts, square, repaired])
def root():
    """Some number has a square between 2 and 3."""
    return exists(
        {"x": (1, 2)}, lambda x: {"above": x**2 > 2, "below": x**2 < 3}, witness={"x": "3/2"}
    )


@claim(expect="contradicted", erratum="The mean is about 2.", source="Table I", origin="paper")
def mean_is_one():
    """The mean is 1."""
    return experiment(lambda: [2, 2.1, 1.9], samples=3, mean_in=(0.9, 1.1), quantity="the value")


@claim(expect="undecided", erratum="An open question is no erratum.")
def too_few_samples():
    """The mean is 1."""
    return experiment(lambda: [0, 1, 2], samples=3, mean_in=(0.9, 1.1), quantity="the value")


@claim(over={"x": (0, 1)})
def broken(x):
    return x > 0 and x < 1
