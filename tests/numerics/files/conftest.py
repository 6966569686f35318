import numpy as np
import pytest


@pytest.fixture
def gains():
    """Five asymmetric samples of three users, exact in single precision as amplitudes too."""
    return (np.arange(1, 46).reshape(5, 3, 3) / 8) ** 2


@pytest.fixture
def plain():
    return {"quantity": "gain", "layout": "rx-tx", "noise": 1}
