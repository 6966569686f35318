from hypothesis import strategies as st

from powerproof.verify import (
    at_most,
    claim,
    exists,
    experiment,
    for_all,
    holds_on,
    implies,
    log,
    named,
    special_case,
)


@claim(over={"x": (0, 3)}, faults={"no margin": {"margin": 0}})
def pieces(x, *, margin=0.1):
    """A parabola stays above zero."""
    return {
        "here": named("P", x * x - 2 * x + 1) + margin > 0,
        "one": special_case(x >= 0, "K = 1"),
    }


@claim(over={"x": (0, 1)}, expect="refuted", erratum="It fails near 1.")
def wrong(x):
    return x < 0.9


@claim(over={"x": (None, None), "y": (None, None)}, depends_on=[wrong])
def by_solver(x, y):
    return x**2 + 2 * y**2 >= 2 * x * y


@claim(over={"x": (0, None)}, argument="Add it up over the users.")
def argued(x):
    return log(1 + x) <= x


@claim(over=dict.fromkeys(("strong", "weak"), (0, None)) | dict.fromkeys("ta", (0, 1)))
def thinly_sampled(strong, weak, t, a):
    same_rate = log(1 + (1 - a) * weak / (1 + a * weak)) == (1 - t) * log(1 + weak)
    return implies((weak > 0) & same_rate, log(1 + a * strong) >= t * log(1 + strong))


@claim()
def some():
    def below(c):
        return for_all({"x": (0, 1)}, lambda x: x <= c)

    return exists({"c": (0, 2)}, below, witness={"c": 1})


@claim()
def sampled():
    return holds_on(
        st.integers(), lambda n: at_most(0, abs(n), tolerance=0), examples=10, scope="integers"
    )


@claim()
def measured():
    return experiment(lambda: [0.9, 1.0, 1.1], samples=3, mean_in=(0, None), quantity="a rate")


@claim(expect="error")
def crashed():
    return 1 / 0
