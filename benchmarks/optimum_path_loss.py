"""How close the bound on the sum rate comes on device-to-device gains, with continuous powers.

Each layout gets its own call of `optimum`. The baseline is the same call when no sample counts as
crowded, which leaves the envelope bound on the whole network.
"""

import time
from unittest import mock

from powerproof.numerics import channels, optimum
from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.sum_rate.brackets import Brackets

SAMPLES = 5


def layouts(users: int) -> Floats:
    gains = channels.device_to_device(users, SAMPLES, seed=0)
    return gains * channels.D2D_P_MAX / channels.D2D_NOISE


def interval(users: int, limit: float) -> str:
    results = [optimum(snr, time_limit=limit) for snr in layouts(users)]
    rate = sum(result.rate for result in results) / SAMPLES
    upper = sum(result.upper for result in results) / SAMPLES
    worst = max(result.upper / result.rate for result in results)
    return f"[{rate:.1f}, {upper:.1f}] | {upper / rate:.3f} | {worst:.3f}"


if __name__ == "__main__":
    # On the CPU clock, other programs do not eat into a time limit.
    with mock.patch("time.monotonic", time.process_time):
        optimum(layouts(50)[0], time_limit=0.2)
        print("| K | Limit | Baseline | Ratio | Worst | Mean [rate, upper] | Ratio | Worst |")
        for size, seconds in (20, 1), (30, 1), (50, 1), (100, 1), (20, 0.1), (50, 0.1):
            with mock.patch.object(Brackets, "crowded", lambda self, samples: samples[:0]):
                baseline = interval(size, seconds)
            print(f"| {size} | {seconds} s | {baseline} | {interval(size, seconds)} |", flush=True)
