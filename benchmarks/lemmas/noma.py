"""Non-orthogonal multiple access. Of two users, the strong one gets the share `a` of the power."""

from lemmas._ranges import PER_USER, POSITIVE, UNIT
from powerproof.verify import claim, implies, log, log2, size, total

PAIR = {"strong": POSITIVE, "weak": POSITIVE, "a": UNIT}


def far_rate(snr, a):
    return log2(1 + (1 - a) * snr / (1 + a * snr))


def sum_rate(strong, weak, a):
    return log2(1 + a * strong) + far_rate(weak, a)


@claim(over={"K": size(1), "snr": PER_USER}, expect="proved")
def successive_cancellation_reaches_the_sum_capacity(K, snr):
    """User k hears only the users before it."""
    rate = total(lambda k: log(1 + snr[k] / (1 + total(lambda j: snr[j], k))), K)
    return rate == log(1 + total(lambda k: snr[k], K))


@claim(over={"K": size(1), "snr": PER_USER}, expect="proved")
def cancellation_beats_treating_interference_as_noise(K, snr):
    rate = total(lambda k: log(1 + snr[k] / (1 + total(lambda j: snr[j], K, without=k))), K)
    return rate <= log(1 + total(lambda k: snr[k], K))


@claim(over=PAIR, expect="proved")
def the_strong_user_decodes_the_weak_ones_message(strong, weak, a):
    return implies(strong >= weak, far_rate(strong, a) >= far_rate(weak, a))


@claim(over=PAIR, expect="proved")
def noma_beats_equal_time_shares(strong, weak, a):
    orthogonal = (log2(1 + strong) + log2(1 + weak)) / 2
    enough = (strong >= weak) & (weak > 0) & ((1 + a * weak) ** 2 >= 1 + weak)
    return implies(enough, sum_rate(strong, weak, a) >= orthogonal)


@claim(over=PAIR | {"b": UNIT}, expect="refuted")
def the_sum_rate_rises_with_the_share_in_any_order(strong, weak, a, b):
    return implies(a >= b, sum_rate(strong, weak, a) >= sum_rate(strong, weak, b))


@claim(over={"weak": (0, 100), "a": (0, "1/10")}, expect="refuted")
def nine_tenths_of_the_power_match_half_of_the_time(weak, a):
    """It fails above an SNR of 80."""
    return far_rate(weak, a) >= log2(1 + weak) / 2
