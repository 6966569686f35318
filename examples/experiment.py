"""An experiment: a mean, with the sample size, the test and the margin fixed beforehand."""

from powerproof.numerics import rayleigh, sum_rate, wmmse
from powerproof.verify import claim, experiment

CHANNELS = 500


@claim()
def wmmse_beats_full_power(*, run):
    """On five-user Rayleigh channels, WMMSE gains at least half a bit over full power."""

    def paired_gains():
        gains = rayleigh(5, CHANNELS, seed=run.seed)
        return wmmse(gains).rate - sum_rate(gains, 1)

    return experiment(
        paired_gains, samples=CHANNELS, mean_in=(0.5, None), quantity="the gain in bit/s/Hz"
    )
