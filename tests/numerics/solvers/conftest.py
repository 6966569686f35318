import numpy as np
import pytest

from powerproof.numerics.channels import D2D_NOISE, D2D_P_MAX, device_to_device
from powerproof.numerics.solvers import threads

REGIMES = {
    "noise-limited": (1, 1),
    "high SNR": (100, 100),
    "strong interference": (1, 100),
    "weak interference": (100, 3),
}


@pytest.fixture(params=[*REGIMES, "path loss"])
def draw(request):
    """Seeded `(gains, noise, p_max, weights)`, all uneven, in each regime of interference."""

    def draw(users, samples, seed=0):
        rng = np.random.default_rng(seed)
        own = np.eye(users, dtype=bool)
        gains = rng.standard_exponential((samples, users, users))
        if request.param in REGIMES:
            gains *= np.where(own, *REGIMES[request.param])
        else:
            gains = 10 ** (rng.uniform(-2, 6, gains.shape) + 2 * own)
        return gains, *rng.uniform(0.5, 2, (3, samples, users))

    return draw


@pytest.fixture
def use_threads(monkeypatch):
    return lambda count: monkeypatch.setattr(threads, "thread_count", lambda: count)


@pytest.fixture
def layouts():
    """Seeded device-to-device gains, for noise 1 and limits 1."""
    return lambda users, samples: device_to_device(users, samples, seed=0) * D2D_P_MAX / D2D_NOISE
