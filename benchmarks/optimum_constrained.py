"""Energy efficiency, minimum rates and a total power: `optimum` against the textbook search.

The channels are the top-left 10 by 10 blocks of the public benchmark that optimum.py describes.
Times are CPU time. The textbook search gets the feasible channels, and is stopped after
--most-iterations, in which case its time and the speed-up are lower bounds.
"""

import argparse
import time
from pathlib import Path

import h5py
import numpy as np
from optimum_textbook import textbook

from powerproof.numerics import optimum

TOL = 0.01
EFFICIENCY = {"objective": "energy-efficiency", "circuit_power": 1, "inefficiency": 5}
WORK = {
    "Energy efficiency": (0.001, EFFICIENCY),
    "Total power 0.5": (0.01, {"total_power": 0.5}),
    "Total power 1": (0.01, {"total_power": 1.0}),
    "Total power 3": (0.01, {"total_power": 3.0}),
    "Minimum rate 0.01": (0.01, {"min_rate": 0.01}),
    "Minimum rate 0.05": (0.01, {"min_rate": 0.05}),
    "Minimum rate 0.1": (0.01, {"min_rate": 0.1}),
}


def race(name, snr, settings, samples, most_iterations):
    everything = optimum(snr, tol=TOL, **settings)
    assert (everything.converged | (everything.status == "infeasible")).all()
    snr = np.ascontiguousarray(snr[everything.feasible][:samples])

    started, calls = time.process_time(), 0
    while time.process_time() - started < 0.3:
        result, calls = optimum(snr, tol=TOL, **settings), calls + 1
    fast = (time.process_time() - started) / calls / len(snr)

    min_sinr = 2 ** settings["min_rate"] - 1 if "min_rate" in settings else None
    inefficiency = float(settings["inefficiency"]) if "inefficiency" in settings else None
    options = TOL, settings.get("total_power"), min_sinr, inefficiency
    known = result.value * (min_sinr is not None)
    textbook(snr[0], *options, 0.0, 1)
    started = time.process_time()
    runs = [
        textbook(one, *options, best, most_iterations) for one, best in zip(snr, known, strict=True)
    ]
    slow = (time.process_time() - started) / len(snr)
    values, iterations = np.transpose(runs)
    stopped = iterations == most_iterations
    assert np.all((values <= result.upper) & (stopped | (result.value <= values + TOL)))
    print(
        f"| {name} | {len(snr)} | {stopped.sum()} | {slow * 1e3:,.0f} ms "
        f"| {iterations.mean():,.0f} | {fast * 1e3:.2g} ms | {result.iterations.mean():,.0f} "
        f"| {slow / fast:,.0f}x |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path, help="folder of the public benchmark")
    parser.add_argument("--samples", type=int, default=100, help="channels in each row")
    parser.add_argument("--most-iterations", type=int, default=500_000)
    options = parser.parse_args()
    with h5py.File(options.public / "mmp-channels.h5") as file:
        gains = file["channels"][:, :10, :10].astype(float)
    optimum(np.eye(2), min_rate=0.1)
    print("| Work | Samples | Stopped | Textbook | Iterations | `optimum` | Boxes | Speed-up |")
    for name, (noise, settings) in WORK.items():
        race(name, gains / noise, settings, options.samples, options.most_iterations)


if __name__ == "__main__":
    main()
