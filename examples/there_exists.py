"""Existence claims: one whose witness the engine finds, and one with a for-all inside."""

from powerproof.verify import claim, exists, for_all, log


def two_links(p, q, cross):
    return log(1 + p / (1 + cross * q)) + log(1 + q / (1 + cross * p))


@claim()
def full_power_can_lose():
    """For some cross gain, both links on is worse than one alone."""
    return exists({"cross": (0, 10)}, lambda cross: two_links(1, 1, cross) < two_links(1, 0, cross))


@claim(faults={"weak interference": {"cross": 1}})
def one_link_alone_is_optimal(*, cross=4):
    """For some cross gain, no powers beat one link alone."""

    def unbeaten(c):
        powers = {"p": (0, 1), "q": (0, 1)}
        return for_all(powers, lambda p, q: two_links(p, q, c) <= two_links(1, 0, c))

    return exists({"c": (0, None)}, unbeaten, witness={"c": cross})
