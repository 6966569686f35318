"""Levels and powers that stand in the channels' own file, and gains between cells and users."""

import numpy as np
import pytest
import scipy.io

from powerproof.errors import InputError
from powerproof.numerics import sum_rate
from powerproof.numerics.files import read_channels, read_powers

GAINS = np.array([[[6, 1], [0.5, 3]], [[2, 0.2], [0.4, 9]], [[5, 4], [3, 1]]])
WEIGHTS = np.array([[1, 2], [0.5, 1], [3, 1]])
NOISE = np.array([[0.1, 0.2], [0.1, 0.1], [0.3, 0.1]])
LIMIT = np.array([[1, 2], [2, 2], [0.5, 1]])
POWERS = np.array([[1, 1], [2, 2], [0.5, 0]])
TABLE = np.hstack([GAINS.reshape(3, 4), WEIGHTS, NOISE, LIMIT, POWERS])
HEADER = "g11,g12,g21,g22,w1,w2,n1,n2,max1,max2,p1,p2"
PLAIN = {"quantity": "gain", "layout": "rx-tx"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arrays = {"G": GAINS, "noise": NOISE, "limit": LIMIT.T, "w": WEIGHTS, "P": POWERS}
    scipy.io.savemat("all.mat", arrays | {"dBm": 30, "each": [1, 2, 3], "data": TABLE})
    np.savetxt("bare.csv", TABLE, delimiter=",")
    np.savetxt("named.csv", TABLE, delimiter=",", header=HEADER, comments="")
    np.save("table.npy", TABLE)


def columns(*choices, array=""):
    return [f"{array}columns:{choice}" for choice in choices]


NUMBERED = ("0-3", "4-5", "6,7", "8-9", "10-11")


@pytest.mark.parametrize(
    ("path", "keys"),
    [
        ("all.mat", ["G", "w", "noise", "limit", "P"]),
        ("all.mat", columns(*NUMBERED, array="data:")),
        ("all.mat", ["G", "bare.csv:columns:4-5", "all.mat:noise", "limit W", "P"]),
        ("bare.csv", columns(*NUMBERED)),
        ("table.npy", columns(*NUMBERED)),
        ("named.csv", columns(*NUMBERED)),
        ("named.csv", ["columns:g*", "w1,w2", "n?", "columns:MAX*", "columns:p1, p2"]),
    ],
)
def test_one_file_holds_everything(path, keys):
    key, weights, noise, p_max, powers_key = keys
    read = read_channels(path, **PLAIN, key=key, weights=weights, noise=noise, p_max=p_max)
    powers = read_powers(path, read, key=powers_key)
    assert np.array_equal(read.p_max, LIMIT)
    assert sum_rate(read.gains, powers, read.noise, read.weights).mean() == pytest.approx(7.712990)


def test_a_level_may_have_a_unit_or_a_value_for_each_sample():
    read = read_channels("all.mat", **PLAIN, key="G", noise="each mW", p_max="dBm dBm")
    assert read.noise.tolist() == [[1e-3] * 2, [2e-3] * 2, [3e-3] * 2]
    assert read.p_max == pytest.approx(np.ones((3, 2)))


def test_columns_that_are_not_chosen_may_hold_anything(tmp_path):
    rows = "when,a,b,c,d,note,s\n2026-01-02,1,2,3,4,,0.5\n2026-01-03,5,6,7,8,7:30,0.25\n"
    (tmp_path / "log.csv").write_text(rows)
    read = read_channels("log.csv", **PLAIN, key="columns:1,3,2,4", noise="s")
    assert read.gains.tolist() == [[[1, 3], [2, 4]], [[5, 7], [6, 8]]]
    assert read.noise.tolist() == [[0.5, 0.5], [0.25, 0.25]]


def test_a_short_row_is_refused_though_it_has_the_chosen_columns(tmp_path):
    (tmp_path / "short.csv").write_text("5,2,3,4,1\n5,2,3,4,1\n5,3,4,1\n")
    with pytest.raises(InputError, match=r"line 3 .* has 4 values where 5"):
        read_channels("short.csv", **PLAIN, key="columns:0-3", noise=1)


def test_as_many_samples_as_users_leave_levels_in_doubt():
    np.savez("square.npz", G=GAINS[:2].reshape(2, 4), n=NOISE[:2], v=[1, 2])
    for name in ("n", "v"):
        with pytest.raises(InputError, match=r"ambiguous|for the samples or for the users"):
            read_channels("square.npz", **PLAIN, key="G", noise=name)
    read = read_channels("square.npz", **PLAIN, key="G", noise="n", sample_axis="first")
    assert np.array_equal(read.noise, NOISE[:2])


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("bare.csv", {}, "--key columns:0-3"),
        ("bare.csv", {"key": "columns:0-2"}, "3 columns were chosen"),
        ("bare.csv", {"key": "columns:9-12"}, "from 0 to 11"),
        ("bare.csv", {"key": "columns:0,0,1,2"}, "twice"),
        ("bare.csv", {"key": "columns:g*"}, "no header"),
        ("named.csv", {"key": "columns:0-3", "noise": "nn1"}, "Did you mean n1"),
        ("all.mat", {"key": "G:columns:0-3"}, "has no columns"),
        ("all.mat", {"key": "G", "noise": "nois"}, "--noise 'nois' .* Did you mean noise"),
        ("all.mat", {"key": "G", "noise": "all.mat"}, "all.mat:NAME"),
        ("all.mat", {"key": "G", "weights": "w dBm"}, "has no unit"),
        ("table.npy", {"key": "columns:0-3", "noise": "noise"}, "has no name"),
        ("table.npy", {"shape": "2x6"}, "needs --serving"),
        ("table.npy", {"serving": "blocks"}, "needs --shape"),
        ("table.npy", {"shape": "2x8", "serving": "blocks"}, "does not hold 2 by 8"),
        ("table.npy", {"shape": "3x4", "serving": "blocks"}, "ambiguous|divide equally"),
        ("table.npy", {"shape": "2x6", "serving": "1,1,1,2,2,2"}, "from 0 to 1 for each of 6"),
    ],
)
def test_a_choice_that_cannot_be_followed_names_its_cause(path, options, message):
    with pytest.raises(InputError, match=message):
        read_channels(path, **PLAIN | {"noise": 1} | options)


@pytest.mark.parametrize("cells_first", [True, False])
@pytest.mark.parametrize("uplink", [True, False])
@pytest.mark.parametrize(
    ("serving", "own"),
    [("blocks", [0, 0, 1, 1]), ("cycle", [0, 1, 0, 1]), ("strongest", [1, 0, 0, 0])],
)
def test_each_user_and_its_cell_are_one_link(cells_first, uplink, serving, own):
    by_cell = np.array([[1, 7, 8, 9], [5, 2, 3, 4]]) * np.array([1, 10, 100])[:, None, None]
    saved = by_cell if cells_first else by_cell.swapaxes(1, 2)
    expected = [
        [[sample[own[k], j] if uplink else sample[own[j], k] for j in range(4)] for k in range(4)]
        for sample in by_cell
    ]
    declared = {"layout": "rx-tx" if cells_first == uplink else "tx-rx", "shape": saved.shape[1:]}
    for stored in (saved, saved.reshape(3, 8), saved.reshape(3, 8).T, saved.transpose(1, 2, 0)):
        np.save("cells.npy", stored)
        for rule in (serving, own):
            read = read_channels("cells.npy", quantity="gain", noise=1, serving=rule, **declared)
            assert read.gains.tolist() == expected
    assert f"{'uplink' if uplink else 'downlink'} of 2 cells and 4 users" in read.description
