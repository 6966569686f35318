"""For-all claims. Run `powerproof check examples/for_all.py`, or `pytest examples/for_all.py`."""

from powerproof.verify import claim, implies, log


def rate(own, other, cross):
    return log(1 + own / (1 + cross * other))


@claim(over={"cross": (0, 10), "p": ("1/2", 1)}, faults={"weak interference": {"threshold": 0}})
def silence_wins(cross, p, *, threshold=3):
    """Under strong interference, one link alone beats two at equal power."""
    return implies(cross >= threshold, rate(1, 0, cross) > 2 * rate(p, p, cross))


@claim(over={"snr": (0, None)})
def below_the_tangent(snr):
    """In nats, a link's rate is at most its signal-to-noise ratio."""
    return log(1 + snr) <= snr


@claim(over={"snr": (0, None)}, expect="refuted", repaired_by=below_the_tangent)
def below_the_tangent_in_bits(snr):
    """The same in bits, which is a common slip."""
    return log(1 + snr) / log(2) <= snr
