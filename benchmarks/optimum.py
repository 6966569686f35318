"""`optimum` against the textbook branch and bound, and against published optima.

The folder holds the benchmark of Matthiesen, Hellings, Jorswieck and Utschick: mmp-channels.h5
(dataset `channels`) and mmp-optima.csv (users, sample, rate, iterations). Times are CPU time.
"""

import argparse
import time
from pathlib import Path

import h5py
import numpy as np
from optimum_textbook import textbook

from powerproof.numerics import optimum, rayleigh
from powerproof.numerics.instances import Floats

TOL = 0.01
PUBLIC_NOISE = 0.01
SINGLE_PRECISION = 1e-5
"""How far a published rate may be off by rounding alone."""


def race(name: str, snr: Floats) -> float:
    """Print one row of the comparison, and return the textbook's mean iterations."""
    started = time.process_time()
    rates, iterations = np.transpose([textbook(one, TOL) for one in snr])
    slow = (time.process_time() - started) / len(snr)
    started, calls = time.process_time(), 0
    while time.process_time() - started < 0.5:
        result, calls = optimum(snr, tol=TOL), calls + 1
    fast = (time.process_time() - started) / calls / len(snr)
    assert np.all((rates <= result.upper) & (result.rate <= rates + TOL)), "the solvers disagree"
    print(
        f"| {name} | {len(snr)} | {slow * 1e3:.3g} ms | {iterations.mean():,.0f} "
        f"| {fast * 1e3:.3g} ms | {result.iterations.mean():,.0f} | {slow / fast:,.1f}x |",
        flush=True,
    )
    return float(iterations.mean())


def check_published(snr: Floats, rates: Floats, iterations: Floats) -> None:
    started = time.process_time()
    result = optimum(snr, tol=TOL)
    seconds = time.process_time() - started
    # Their optimum lies in [rate, rate + TOL], so the two intervals must meet.
    agree = (rates - SINGLE_PRECISION <= result.upper) & (
        result.rate <= rates + TOL + SINGLE_PRECISION
    )
    print(
        f"| {snr.shape[-1]} | {result.converged.sum()} | {agree.sum()} | {iterations.mean():,.0f} "
        f"| {result.iterations.mean():,.0f} | {iterations.mean() / result.iterations.mean():,.0f}x "
        f"| {seconds:.3g} s |",
        flush=True,
    )
    assert agree.all(), "a published optimum lies outside the interval"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", nargs="?", type=Path, help="folder of the public benchmark")
    parser.add_argument("--samples", type=int, default=30, help="Rayleigh samples, the slow row")
    parser.add_argument(
        "--most-iterations",
        type=float,
        default=5e6,
        help="leave out of the race the public samples whose published count is higher",
    )
    options = parser.parse_args()
    textbook(np.eye(2), TOL)
    optimum(np.eye(2))

    print("| Work | Samples | Textbook | Iterations | `optimum` | Boxes | Speed-up |")
    race("Rayleigh, noise 1, K = 10", rayleigh(10, options.samples, seed=0))
    race("Cross amplitudes x10", rayleigh(10, 1000, seed=0, cross_amplitude=10))
    if options.public is None:
        return

    with h5py.File(options.public / "mmp-channels.h5") as file:
        snr = file["channels"][:].astype(float) / PUBLIC_NOISE
    table = np.genfromtxt(options.public / "mmp-optima.csv", delimiter=",", names=True)
    for users in (10, 15):
        rows = table[(table["users"] == users) & (table["iterations"] <= options.most_iterations)]
        blocks = np.ascontiguousarray(snr[rows["sample"].astype(int), :users, :users])
        ratio = race(f"Public, K = {users}", blocks) / rows["iterations"].mean()
        print(f"  textbook iterations over the published ones: {ratio:.4f}")

    print("\n| K | Solved | Agree | Published iterations | Boxes | Ratio | All samples |")
    for users in np.unique(table["users"]).astype(int):
        rows = table[table["users"] == users]
        blocks = snr[rows["sample"].astype(int), :users, :users]
        check_published(blocks, rows["rate"], rows["iterations"])


if __name__ == "__main__":
    main()
