"""How fast `optimum` certifies the best schedule of device-to-device links, in CPU time.

    python benchmarks/optimum_on_off.py [RIVAL.py]

RIVAL.py is another exact solver, to be timed on the same layouts. It must define
`best_schedule(snr)`, which takes gains * p_max / noise and returns the best sum rate in bit/s/Hz
and the number of boxes searched.
"""

import runpy
import sys
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from powerproof.numerics import channels, optimum
from powerproof.numerics.instances import Floats

SAMPLES = 3
Rival = Callable[[Floats], tuple[float, int]]


def layouts(users: int, seed: int = 1) -> Floats:
    gains = channels.device_to_device(users, SAMPLES, seed=seed)
    return gains * channels.D2D_P_MAX / channels.D2D_NOISE


def timed(solve: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    started = time.process_time()
    return solve(*arguments, **options), time.process_time() - started


def to_the_end(rival: Rival | None) -> None:
    print("| K | Seed | Boxes | tol 0.01 | tol 1e-6 | Rival's boxes | Rival | Speed-up | Least |")
    for users, seed in (40, 1), (50, 1), (50, 2):
        runs = np.array([race(snr, rival) for snr in layouts(users, seed)])
        boxes, usual, close, their_boxes, theirs = runs.mean(0)
        row = f"| {users} | {seed} | {boxes:,.0f} | {usual:.2f} s | {close:.2f} s |"
        if rival:
            least = (runs[:, -1] / runs[:, 1]).min()
            row += f" {their_boxes:,.0f} | {theirs:.1f} s | {theirs / usual:.0f}x | {least:.0f}x |"
        print(row, flush=True)


def race(snr: Floats, rival: Rival | None) -> tuple[float, ...]:
    usual, seconds = timed(optimum, snr, on_off=True)
    close, longer = timed(optimum, snr, tol=1e-6, on_off=True)
    assert usual.converged
    assert close.converged
    (rate, boxes), theirs = timed(rival, snr) if rival else ((close.rate, 0), 0)
    assert abs(close.rate - rate) < 2e-6, "the solvers disagree"
    return usual.iterations, seconds, longer, boxes, theirs


def with_a_limit() -> None:
    print("\n| Device to device | Limit for each | Mean [rate, upper] | Ratio | Solved |")
    for users, limit in (70, 1), (70, 5), (100, 1), (100, 5):
        results = [optimum(snr, on_off=True, time_limit=limit) for snr in layouts(users)]
        rate = sum(result.rate for result in results) / SAMPLES
        upper = sum(result.upper for result in results) / SAMPLES
        solved = sum(result.converged for result in results)
        interval = f"[{rate:.1f}, {upper:.1f}] | {upper / rate:.3f}"
        print(f"| K = {users} | {limit} s | {interval} | {solved} |", flush=True)


if __name__ == "__main__":
    other = runpy.run_path(sys.argv[1])["best_schedule"] if sys.argv[1:] else None
    optimum(layouts(60), on_off=True, time_limit=0.3)
    if other:
        other(layouts(2)[0])
    # On the CPU clock, other programs do not eat into a time limit.
    with mock.patch("time.monotonic", time.process_time):
        to_the_end(other)
        with_a_limit()
