"""How the cost of `optimum` grows with K, and how wide its interval is after one CPU second."""

import time
from collections.abc import Callable
from unittest import mock

from powerproof.numerics import channels, optimum
from powerproof.numerics.instances import Floats

D2D_SNR = channels.D2D_P_MAX / channels.D2D_NOISE
MODELS: dict[str, tuple[Callable[[int, int], Floats], int]] = {
    # Gains over noise for (users, samples), and the largest K to solve to the end.
    "Rayleigh, noise 1": (lambda k, n: channels.rayleigh(k, n, seed=0), 25),
    "Rayleigh, noise 0.01": (lambda k, n: channels.rayleigh(k, n, seed=0) * 100, 30),
    "Cross amplitudes x10": (lambda k, n: channels.rayleigh(k, n, seed=0, cross_amplitude=10), 50),
    "Device to device": (lambda k, n: channels.device_to_device(k, n, seed=0) * D2D_SNR, 10),
}


def growth() -> None:
    print("| Mean CPU time per sample | K = 5 | 10 | 15 | 20 | 25 | 30 | 50 |")
    for name, (model, largest) in MODELS.items():
        cells = []
        for users in (5, 10, 15, 20, 25, 30, 50):
            if users > largest:
                cells.append("")
                continue
            snr = model(users, 100 if users <= 20 else 20)
            started = time.process_time()
            assert optimum(snr).converged.all()
            cells.append(f"{(time.process_time() - started) / len(snr) * 1e3:.3g} ms")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def widths(samples: int = 5) -> None:
    print("\n| Mean [rate, upper] after one second | K = 20 | 30 | 50 |")
    for name, (model, _) in list(MODELS.items())[:-1]:  # optimum_path_loss.py has the last
        cells = []
        for users in (20, 30, 50):
            results = [optimum(snr, time_limit=1) for snr in model(users, samples)]
            rate = sum(result.rate for result in results) / samples
            upper = sum(result.upper for result in results) / samples
            solved = sum(result.converged for result in results)
            cells.append(f"[{rate:.2f}, {upper:.2f}], {solved} solved")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def shared_limit() -> None:
    print("\n| Limit for 1,000 Rayleigh samples, K = 50 | Used | Mean rate | Mean upper |")
    gains = channels.rayleigh(50, 1000, seed=0)
    for limit in (0, 1, 5):
        started = time.process_time()
        result = optimum(gains, time_limit=limit)
        used = time.process_time() - started
        print(
            f"| {limit} s | {used:.2f} s | {result.rate.mean():.2f} | {result.upper.mean():.2f} |"
        )


if __name__ == "__main__":
    optimum([[1]])
    growth()
    # On the CPU clock, other programs do not eat into a time limit.
    with mock.patch("time.monotonic", time.process_time):
        widths()
        shared_limit()
