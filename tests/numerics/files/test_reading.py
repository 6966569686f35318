import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from powerproof.errors import InputError
from powerproof.numerics import sum_rate
from powerproof.numerics.files import read_channels, read_powers, write_channels, write_powers
from powerproof.numerics.instances import instances


@pytest.fixture
def saved(tmp_path):
    def save(array, name="h.npy"):
        np.save(tmp_path / name, array)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("quantity", "layout", "rate"),
    [("gain", "rx-tx", 3.555816), ("gain", "tx-rx", 3.33985), ("amplitude", "rx-tx", 8.112761)],
)
def test_conventions_give_their_known_rates(saved, quantity, layout, rate):
    read = read_channels(saved([[4, 1], [0.25, 9]]), quantity=quantity, layout=layout, noise=1)
    assert sum_rate(read.gains, [1, 0.25]) == pytest.approx([rate], abs=1e-6)


@pytest.mark.parametrize(("quantity", "sign"), [("loss-db", 1), ("db", -1)])
def test_decibels(saved, quantity, sign):
    path = saved(sign * np.array([[80, 110], [np.inf, 70]]))
    read = read_channels(path, quantity=quantity, layout="rx-tx", noise=1)
    assert_allclose(read.gains, [[[1e-8, 1e-11], [0, 1e-7]]])


def test_small_integer_types_do_not_overflow(saved):
    path = saved(np.array([[200, 80], [1, 2]], dtype=np.uint8))
    for quantity, first in (("amplitude", 4e4), ("loss-db", 1e-20)):
        read = read_channels(path, quantity=quantity, layout="rx-tx", noise=1)
        assert_allclose(read.gains[0, 0, 0], first)


def test_all_that_is_undeclared_is_named_at_once(saved, gains):
    with pytest.raises(InputError, match=r"--as .*--layout .*--noise"):
        read_channels(saved(gains))


def test_wrong_declarations_are_refused(saved, gains, plain):
    with pytest.raises(InputError, match="complex"):
        read_channels(saved(gains + 0j), **plain)
    with pytest.raises(InputError, match="one of rx-tx, tx-rx"):
        read_channels(saved(gains), **plain | {"layout": "tx_rx"})


@pytest.mark.parametrize("quantity", ["gain", "amplitude"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -80])
def test_bad_values_name_their_sample(saved, gains, quantity, value):
    gains[3, 1, 2] = value
    with pytest.raises(InputError, match=f"sample 3 has {value}"):
        read_channels(saved(np.moveaxis(gains, 0, -1)), quantity=quantity, layout="rx-tx", noise=1)


@pytest.mark.parametrize("shape", [(5, 9), (5, 1, 3, 3), (5, 3, 3, 1), (1, 5, 3, 3), (5, 9, 1)])
def test_flat_rows_and_spare_axes(saved, gains, plain, shape):
    assert_array_equal(read_channels(saved(gains.reshape(shape)), **plain).gains, gains)


@pytest.mark.parametrize("shape", [(9,), (1, 9), (9, 1), (3, 3), (1, 3, 3), (3, 3, 1)])
def test_one_sample(saved, gains, plain, shape):
    assert_array_equal(read_channels(saved(gains[0].reshape(shape)), **plain).gains, gains[:1])


@pytest.mark.parametrize("shape", [(3, 3, 3), (9, 9), (4, 9), (100, 4)])
def test_an_open_sample_axis_must_be_declared(saved, plain, shape):
    values = np.random.default_rng(0).random(shape)
    with pytest.raises(InputError, match=r"--sample-axis first for .* --sample-axis last for"):
        read_channels(saved(values), **plain)
    first = read_channels(saved(values), sample_axis="first", **plain)
    last = read_channels(saved(values), sample_axis="last", **plain)
    assert_array_equal(first.gains[1].ravel(), values[1].ravel())
    assert_array_equal(last.gains[1].ravel(), values[..., 1].ravel())


def test_a_square_of_square_side_may_be_one_matrix(saved, plain):
    assert read_channels(saved(np.eye(4)), sample_axis="none", **plain).gains.shape == (1, 4, 4)


@pytest.mark.parametrize("shape", [(5, 2, 3), (5, 7), (7,), (0, 3, 3), (2, 5, 3, 3)])
def test_other_shapes_are_refused(saved, plain, shape):
    with pytest.raises(InputError, match=str(shape).replace("(", r"\(").replace(")", r"\)")):
        read_channels(saved(np.ones(shape)), **plain)


@pytest.mark.parametrize(
    ("typed", "watts"),
    [
        ("-44dBm", 10**-7.4),
        ("−44 dBm", 10**-7.4),
        ("-30dBW", 1e-3),
        ("200mW", 0.2),
        ("1e-13", 1e-13),
        ("1, 30dBm,2W", [1, 1, 2]),
    ],
)
def test_levels_as_typed(saved, gains, plain, typed, watts):
    read = read_channels(saved(gains), **plain | {"noise": typed, "p_max": typed})
    assert_allclose([read.noise, read.p_max], np.broadcast_to(watts, (2, 5, 3)))


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ({"noise": "-44"}, "write -44dBm"),
        ({"noise": "0"}, "positive"),
        ({"noise": "nan"}, "takes a number"),
        ({"noise": "9999dBm"}, "finite"),
        ({"p_max": "1,2"}, "2 values, but there are 3 users"),
        ({"p_max": "1MW"}, "takes a number"),
        ({"weights": "3dBm"}, "takes a number"),
        ({"weights": "absent.csv"}, "existing file"),
    ],
)
def test_bad_levels_are_refused(saved, gains, plain, level, cause):
    with pytest.raises(InputError, match=cause):
        read_channels(saved(gains), **plain | level)


def test_levels_from_a_file(saved, gains, plain):
    weights = gains[:, 0]
    for stored, expected in ((weights, weights), (weights.T, weights), (weights[0], weights[0])):
        read = read_channels(saved(gains), weights=str(saved(stored, "w.npy")), **plain)
        assert_array_equal(read.weights, np.broadcast_to(expected, (5, 3)))
    with pytest.raises(InputError, match=r"w\.npy: --weights needs shape \(5, 3\)"):
        read_channels(saved(gains), weights=saved(np.ones(4), "w.npy"), **plain)


@pytest.mark.parametrize(
    ("quantity", "encode"),
    [
        ("power", lambda p: p),
        ("power", lambda p: p.T),
        ("power", lambda p: p[..., None]),
        ("fraction", lambda p: p / [10, 20, 40]),
        ("amplitude", np.sqrt),
        ("amplitude", lambda p: 1j * np.sqrt(p)),
        ("dbm", lambda p: 10 * np.log10(1000 * p)),
    ],
)
def test_powers_in_every_form(saved, gains, quantity, encode):
    channels = instances(gains, p_max=[10, 20, 40])
    assert_allclose(
        read_powers(saved(encode(gains[:, 0])), channels, quantity=quantity), gains[:, 0]
    )


def test_negative_amplitudes_stay_negative(saved):
    assert read_powers(saved([-2, 3]), instances(np.eye(2)), quantity="amplitude").tolist() == [
        [-4, 9]
    ]


def test_square_powers_need_their_own_sample_axis(saved, gains):
    channels, path = instances(gains[:3]), saved(gains[0])
    with pytest.raises(InputError, match="--powers-sample-axis"):
        read_powers(path, channels)
    assert_array_equal(read_powers(path, channels, sample_axis="last"), gains[0].T)


def test_mismatches_name_both_files_and_both_shapes(saved, gains, plain):
    channels = read_channels(saved(gains.reshape(5, 9)), **plain)
    with pytest.raises(InputError, match=r"p\.npy: .*\(4, 3\).*h\.npy, of shape \(5, 9\)"):
        read_powers(saved(np.ones((4, 3)), "p.npy"), channels)


def test_powers_must_be_finite(saved, gains):
    powers = np.ones((5, 3))
    powers[2, 1] = np.nan
    with pytest.raises(InputError, match="sample 2 has nan"):
        read_powers(saved(powers), instances(gains))


def test_our_own_files_need_no_options(tmp_path, gains):
    written = instances(gains[:3], noise=0.5, p_max=[1, 2, 3], weights=gains[0])
    write_channels(tmp_path / "h.npz", written)
    write_powers(tmp_path / "p.npz", gains[1], method="test", rate=np.ones(3))
    read = read_channels(tmp_path / "h.npz")
    for name in ("gains", "noise", "p_max", "weights"):
        assert_array_equal(getattr(read, name), getattr(written, name))
    assert_array_equal(read_powers(tmp_path / "p.npz", read), gains[1])
    assert read_channels(tmp_path / "h.npz", noise="2").noise.min() == 2
    with pytest.raises(InputError, match="leave out the option that says 'tx-rx'"):
        read_channels(tmp_path / "h.npz", layout="tx-rx")
    with pytest.raises(InputError, match="order of files"):
        read_channels(tmp_path / "p.npz")


def test_a_newer_format_is_refused(tmp_path, gains):
    np.savez(tmp_path / "h.npz", powerproof="channels", format=2, gains=gains)
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        read_channels(tmp_path / "h.npz")


def test_a_failed_write_leaves_the_old_file(tmp_path, gains, monkeypatch):
    write_channels(tmp_path / "h.npz", instances(gains))

    def fill_the_disk(path, **_):
        path.write_bytes(b"PK")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_channels(tmp_path / "h.npz", instances(2 * gains))
    assert [path.name for path in tmp_path.iterdir()] == ["h.npz"]
    assert_array_equal(read_channels(tmp_path / "h.npz").gains, gains)
