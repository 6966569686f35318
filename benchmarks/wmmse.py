"""`wmmse` against batched NumPy at K = 10, in CPU time, and its memory on a million samples."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np

from powerproof.numerics import rayleigh, wmmse
from powerproof.numerics.instances import Floats

USERS, STEPS, SAMPLES = 10, 100, 20_000


def numpy_wmmse(gains: Floats) -> Floats:
    """The iteration in amplitudes, batched as research code does it."""
    h = np.sqrt(gains.diagonal(0, 1, 2))
    v = np.ones(h.shape)
    for _ in range(STEPS):
        u = h * v / (1 + np.einsum("nkj,nj->nk", gains, v * v))
        w = 1 / (1 - u * h * v)
        v = np.minimum(w * u * h / np.einsum("nj,njk->nk", w * u * u, gains), 1)
    return v * v


def microseconds(work: Callable[[], object]) -> float:
    """Per sample, the best of five runs."""
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times) / SAMPLES * 1e6


def speed() -> None:
    gains = rayleigh(USERS, SAMPLES, seed=0)
    assert np.allclose(wmmse(gains, tol=0, max_iter=STEPS).powers, numpy_wmmse(gains), atol=1e-9)
    ours = microseconds(lambda: wmmse(gains, tol=0, max_iter=STEPS))
    print(f"wmmse, {STEPS} steps: {ours:.2f} us per sample")
    for name, batches in {"one batch": 1, "batches that fit the cache": 20}.items():
        theirs = microseconds(lambda n=batches: list(map(numpy_wmmse, np.split(gains, n))))
        print(f"NumPy, {name}: {theirs:.1f} us per sample, {theirs / ours:.1f} times as long")
    result = wmmse(gains)
    print(
        f"wmmse, default tolerance: {microseconds(lambda: wmmse(gains)):.2f} us per sample, "
        f"{result.iterations.mean():.0f} steps on average, {result.converged.mean():.3%} converged"
    )


def memory(dtype: str) -> None:
    gains = rayleigh(USERS, 1_000_000, seed=0).astype(dtype)
    tracemalloc.start()
    wmmse(gains, tol=0, max_iter=STEPS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"a million {dtype} samples: input and peak are {1 + peak / gains.nbytes:.2f} x input")


if __name__ == "__main__":
    speed()
    memory("float64")
    memory("float32")
