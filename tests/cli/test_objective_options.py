import numpy as np
import pytest

from powerproof.cli.objective_options import ObjectiveOptions, require_tol_per_hertz
from powerproof.errors import InputError
from powerproof.numerics import Objective

SIZE = 3, 2


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"snr_gap": "6dB"}, {"snr_gap": 10**0.6}),
        ({"snr_gap": "6", "sinr_cap": "30 db"}, {"snr_gap": 6, "sinr_cap": 1000}),
        ({"total_power": "30dBm"}, {"total_power": 1}),
        ({"total_power": "200mW"}, {"total_power": 0.2}),
        ({"min_rate": "0.5,1"}, {"min_rate": [0.5, 1]}),
        ({"min_rate": "1e6", "bandwidth": "5MHz"}, {"min_rate": 0.2, "bandwidth": 5e6}),
        ({"min_rate": "0,2Mbps", "bandwidth": "5e6"}, {"min_rate": [0, 0.4], "bandwidth": 5e6}),
        ({"min_rate": "0.5bit/s/Hz", "bandwidth": "5e6"}, {"min_rate": 0.5, "bandwidth": 5e6}),
    ],
)
def test_units_are_read(typed, meant):
    settings = ObjectiveOptions(**typed).make(SIZE).settings()
    assert settings == {name: pytest.approx(value) for name, value in meant.items()}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"min_rate": "0.5", "bandwidth": "5MHz"}, "write 0.5bit/s/Hz"),
        ({"min_rate": "2Mbit/s"}, "needs --bandwidth"),
        ({"min_rate": "1,5Mbit/s", "bandwidth": "5MHz"}, "give each user's value its unit"),
        ({"min_rate": "1,2,3"}, "there are 2 users"),
        ({"min_rate": "3dB"}, "takes a rate"),
        ({"min_rate": "-1"}, "min_rate must be"),
        ({"snr_gap": "6dBm"}, "takes a ratio"),
        ({"total_power": "1,2"}, "one value"),
        ({"total_power": "-3"}, "takes a power"),
        ({"bandwidth": "5mHz"}, "takes a frequency"),
        ({"bandwidth": "0", "min_rate": "1e6"}, "bandwidth must be"),
        ({"objective": "energy-efficiency"}, "needs a circuit power"),
    ],
)
def test_a_doubtful_reading_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        ObjectiveOptions(**typed).make(SIZE)


def test_minimum_rates_from_a_file(tmp_path):
    rates = np.arange(6.0).reshape(SIZE)
    np.savez(tmp_path / "rates.npz", per_hertz=rates, per_second=1e6 * rates)
    per_hertz, per_second = (f"{tmp_path}/rates.npz:{key}" for key in ("per_hertz", "per_second"))
    assert np.array_equal(ObjectiveOptions(min_rate=per_hertz).make(SIZE).min_rate, rates)
    read = ObjectiveOptions(min_rate=per_second, bandwidth="1MHz").make(SIZE)
    assert np.array_equal(read.min_rate, rates)
    with pytest.raises(InputError, match="looks like bit/s/Hz"):
        ObjectiveOptions(min_rate=per_hertz, bandwidth="1MHz").make(SIZE)


def test_a_tolerance_in_bits_per_second_is_refused():
    require_tol_per_hertz(0.01, Objective(bandwidth=5e6))
    with pytest.raises(InputError, match=r"write --tol 0\.01"):
        require_tol_per_hertz(5e4, Objective(bandwidth=5e6))
