import csv

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from powerproof.errors import InputError
from powerproof.numerics import optimum, rayleigh, sum_rate, wmmse
from powerproof.numerics.learners import (
    DenseNetwork,
    EquivariantNetwork,
    fit,
    labels,
    load_policy,
    make_labels,
    train,
)
from powerproof.numerics.learners.architectures import seeded
from powerproof.numerics.solvers import strongest_link
from powerproof.numerics.training.checkpoints import tensor_file

GAINS = rayleigh(3, 600, seed=0, cross_amplitude=10)
FRESH = rayleigh(3, 500, seed=1, cross_amplitude=10)
LABELS = strongest_link(GAINS).powers


def with_dropout():
    with seeded(0):
        return torch.nn.Sequential(
            torch.nn.Flatten(),
            torch.nn.Linear(9, 16),
            torch.nn.Dropout(0.3),
            torch.nn.Linear(16, 3),
            torch.nn.Sigmoid(),
        )


def labels_for(method):
    return {} if method == "ul" else {"labels": LABELS, "labelled": 60}


def same_weights(first, second):
    a, b = first.policy.network.state_dict(), second.policy.network.state_dict()
    return all(torch.equal(a[name], b[name]) for name in a)


@pytest.mark.parametrize("method", ["sl", "ul", "ssl", "pretrained"])
def test_each_learner_beats_any_fixed_user_on_new_channels(method):
    labels = {} if method == "ul" else {"labels": LABELS, "labelled": 400}
    policy = train(method, GAINS, steps=600, **labels).policy
    fixed_user = np.log2(1 + FRESH[:, 0, 0]).mean()
    assert sum_rate(FRESH, policy.powers(FRESH)).mean() > 1.2 * fixed_user


def test_supervised_learning_follows_its_labels_and_not_the_rate():
    wrong = np.tile([0.2, 0.9, 0.5], (len(GAINS), 1))
    policy = train("sl", GAINS, labels=wrong, steps=200, log_every=200).policy
    np.testing.assert_allclose(policy.powers(FRESH).mean(0), wrong[0], atol=0.05)


def test_labels_pull_on_ssl_in_proportion_to_their_weight():
    wrong = np.tile([0.5, 0.5, 0.5], (40, 1))
    errors = [
        np.abs(trained.policy.powers(GAINS[:40]) - wrong).mean()
        for weight in (0, 10)
        for trained in [train("ssl", GAINS, labels=wrong, label_weight=weight, steps=100)]
    ]
    assert errors[1] < errors[0] / 3


def test_pretraining_fits_the_labels_before_the_first_step():
    trained = train("pretrained", GAINS, labels=LABELS[:50], steps=1, learning_rate=1e-3)
    assert np.abs(trained.policy.powers(GAINS[:50]) - LABELS[:50]).mean() < 0.1


@pytest.mark.parametrize(
    ("method", "network"),
    [
        ("sl", lambda: "dense"),
        ("ssl", lambda: "dense"),
        ("pretrained", with_dropout),
        ("ul", with_dropout),
        ("ul", lambda: EquivariantNetwork(6, 1)),
    ],
)
def test_50_steps_and_50_more_equal_100(method, network, tmp_path):
    def run(steps, folder):
        with seeded(0):
            module = network()
        extra = labels_for(method) | ({"pretrain_steps": 5} if method == "pretrained" else {})
        out = tmp_path / folder
        return train(method, GAINS, network=module, steps=steps, log_every=15, out=out, **extra)

    run(50, "halves")
    resumed, straight = run(100, "halves"), run(100, "whole")
    assert same_weights(resumed, straight)
    assert resumed.curve == straight.curve
    last = [load_file(tmp_path / name / "checkpoint.safetensors") for name in ("halves", "whole")]
    assert all(torch.equal(last[0][name], value) for name, value in last[1].items())
    with (tmp_path / "halves" / "curve.csv").open() as file:
        assert [int(row["step"]) for row in csv.DictReader(file)] == [15, 30, 45, 60, 75, 90, 100]


def test_a_finished_run_is_returned_without_labelling_again(tmp_path, monkeypatch):
    first = train("ssl", GAINS, labels="wmmse", steps=20, log_every=7, out=tmp_path)
    monkeypatch.delattr(fit, "label_samples")
    again = train("ssl", GAINS, labels="wmmse", steps=20, log_every=7, out=tmp_path)
    assert same_weights(first, again)
    assert first.curve == again.curve


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learning_rate": 0.1}, "learning_rate = 0.003, not 0.1"),
        ({"seed": 1}, "seed = 0, not 1"),
        ({"noise": 2}, "channels = sha256"),
        ({"labels": "optimum"}, "labels = wmmse, not optimum"),
        ({"inputs": "log"}, "network = "),
        ({"on_off": True}, "objective = "),
        ({"steps": 2}, "3 steps, more than the 2"),
    ],
)
def test_another_run_is_not_overwritten(change, message, tmp_path):
    settings = {"labels": "wmmse", "steps": 3, "out": tmp_path}
    train("ssl", GAINS, **settings)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        train("ssl", GAINS, **settings | change)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_policy_is_the_best_on_channels_that_it_never_trained_on():
    trained = train("sl", GAINS, labels=LABELS[:100], steps=120, log_every=10, learning_rate=0.03)
    held_out = GAINS[trained.held_out]
    rate = sum_rate(held_out, trained.policy.powers(held_out)).mean()
    assert rate == pytest.approx(max(row["validation_rate"] for row in trained.curve), rel=1e-5)
    assert trained.labelled == 100
    assert trained.held_out.min() >= 100
    assert trained.label_rate == pytest.approx(sum_rate(GAINS, LABELS)[:100].mean(), rel=1e-5)


def test_on_off_outputs_are_validated_saved_and_used(tmp_path):
    settings = {"labels": LABELS * 4, "p_max": 4, "steps": 40, "log_every": 5}
    trained = train("sl", GAINS, on_off=True, out=tmp_path, **settings)
    policy, held_out = load_policy(tmp_path), GAINS[trained.held_out]
    powers, soft = (policy.powers(held_out, p_max=4, on_off=choice) for choice in (None, False))
    np.testing.assert_array_equal(powers, 4 * (soft > 2))
    rate = sum_rate(held_out, powers).mean()
    assert rate == pytest.approx(max(row["validation_rate"] for row in trained.curve), rel=1e-5)
    assert rate > train("sl", GAINS, **settings).validation_rate + 0.1


def test_a_policy_file_that_does_not_mention_rounding_is_soft(tmp_path):
    network = train("ul", GAINS, steps=2).policy.network
    record = {"users": 3, "network": {"name": "dense", "widths": [200, 80, 80], "inputs": "raw"}}
    (tmp_path / "old").write_bytes(tensor_file("policy", network.state_dict(), record))
    powers = load_policy(tmp_path / "old").powers(FRESH)
    assert (powers != powers.round()).any()


@pytest.mark.parametrize("network", ["dense", "equivariant"])
@pytest.mark.parametrize(("scale", "noise", "p_max"), [(0.1, 1, 10), (1e-13, 1e-13, 1)])
def test_units_do_not_matter(network, scale, noise, p_max):
    settings = {"network": network, "labels": "wmmse", "labelled": 20, "steps": 8}
    plain = train("ssl", GAINS, **settings).policy.powers(FRESH)
    scaled = train("ssl", GAINS * scale, noise, p_max, **settings).policy
    np.testing.assert_allclose(scaled.powers(FRESH * scale, noise, p_max), plain * p_max, atol=1e-4)


@pytest.mark.parametrize("network", ["dense", "equivariant"])
@pytest.mark.parametrize(
    ("gains", "levels"),
    [
        (np.zeros((9, 2, 2)), {}),
        (np.tile(np.diag([1.0, 0]), (9, 1, 1)), {}),
        (GAINS[:9, :1, :1], {}),
        (GAINS[:3], {}),
        (GAINS[:9], {"weights": 0}),
        (GAINS[:9], {"p_max": [0, 1, 2], "weights": [1, 0, 3]}),
        (GAINS[:9] * 1e15, {}),
    ],
)
def test_degenerate_channels_give_feasible_powers(network, gains, levels):
    trained = train("ssl", gains, **levels, network=network, labels="wmmse", steps=3)
    powers = trained.policy.powers(gains, **levels)
    assert np.isfinite(trained.validation_rate)
    assert ((powers >= 0) & (powers <= levels.get("p_max", 1))).all()


@pytest.mark.parametrize("network", [lambda: "dense", with_dropout])
def test_a_diverging_run_stops_and_writes_no_policy(network, tmp_path):
    with pytest.raises(InputError, match=r"stopped at step \d+ because the loss is nan"):
        train("ul", GAINS, network=network(), learning_rate=1e36, steps=50, out=tmp_path)
    assert not (tmp_path / "policy.safetensors").exists()


@pytest.mark.parametrize(("given", "used"), [(30, 30), (500, 500), (600, 400)])
def test_ssl_uses_all_of_a_few_labels_and_a_few_of_all(given, used):
    assert train("ssl", GAINS, labels=LABELS[:given], steps=1).labelled == used


def test_a_small_network_trains_on_one_thread_and_gives_the_others_back():
    network, seen, before = with_dropout(), [], torch.get_num_threads()
    network.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))
    torch.set_num_threads(2)
    try:
        train("ul", GAINS, network=network, steps=2)
        assert (seen[-3:], torch.get_num_threads()) == ([1, 1, 1], 2)
    finally:
        torch.set_num_threads(before)


def test_training_leaves_torchs_generator_alone():
    before = torch.get_rng_state()
    train("ul", GAINS, network=with_dropout(), steps=2)
    train("ul", GAINS, steps=2)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("rl", {}, "method must be one of sl, ul"),
        ("ul", {"labels": "wmmse"}, "uses no labels"),
        ("ul", {"label_weight": 2}, "only to the method ssl"),
        ("ul", {"steps": 0}, "at least 1"),
        ("ul", {"seed": -1}, "seed must be at least 0"),
        ("ul", {"batch_size": 1}, "batch_size must be at least 2"),
        ("ul", {"learning_rate": float("nan")}, "finite and positive"),
        ("ul", {"learning_rate": 1e300}, "finite and positive"),
        ("ul", {"noise": 1e-30}, "above 180 dB"),
        ("ul", {"device": "tpu"}, "cpu, cuda or cuda:N"),
        ("ul", {"network": "equivariant", "inputs": "log"}, "only to the network dense"),
        ("ul", {"network": DenseNetwork(4)}, "for 4 users"),
        ("ul", {"network": torch.nn.Flatten()}, "no parameters"),
        ("ul", {"network": torch.nn.Linear(3, 3)}, r"\(8, 3, 3\), not to \(8, 3\)"),
        ("ul", {"network": with_dropout()[:-1]}, "end it with a sigmoid"),
        ("sl", {"labels": "best"}, "wmmse, graph, optimum or an array"),
        ("sl", {"labels": LABELS.T}, r"shape \(3, 600\)"),
        ("sl", {"labels": 2 * LABELS}, "power 2, above the limit 1"),
        ("sl", {"labels": -LABELS}, "non-negative"),
        ("ssl", {"labelled": 600}, "only 540"),
        ("ssl", {"labelled": 0}, "at least 2 labels"),
    ],
)
def test_bad_input_is_named(method, options, message):
    with pytest.raises(InputError, match=message):
        train(method, GAINS, **options)


def test_cuda_is_refused_where_it_is_missing(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="needs CUDA"):
        train("ul", GAINS, device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("network", ["dense", "equivariant"])
def test_a_gpu_run_resumes_and_its_policy_loads_on_the_cpu(network, tmp_path):
    for steps in (5, 10):
        trained = train("ul", GAINS, network=network, steps=steps, device="cuda", out=tmp_path)
    on_cpu = load_policy(tmp_path).powers(FRESH)
    np.testing.assert_allclose(on_cpu, trained.policy.powers(FRESH), atol=1e-3)


def test_label_sources_rank_as_their_names_promise(monkeypatch):
    monkeypatch.setattr(labels, "GRAPH_STEPS", 80)
    gains = rayleigh(5, 300, seed=2, cross_amplitude=10)
    low, high, best = (
        sum_rate(gains, make_labels(source, gains, p_max=2)).mean()
        for source in ("wmmse", "graph", "optimum")
    )
    assert low == pytest.approx(wmmse(gains, p_max=2, tol=0, max_iter=100).rate.mean(), abs=1e-3)
    assert best == pytest.approx(optimum(gains, p_max=2).rate.mean(), abs=1e-2)
    assert low + 0.05 < high <= best + 0.01


@pytest.mark.parametrize("network", ["dense", "equivariant"])
def test_a_saved_policy_gives_the_same_powers(network, tmp_path):
    policy = train("ul", GAINS, network=network, steps=5, out=tmp_path).policy
    loaded = load_policy(tmp_path)
    np.testing.assert_array_equal(loaded.powers(FRESH), policy.powers(FRESH))
    np.testing.assert_allclose(loaded.powers(FRESH[0]), policy.powers(FRESH)[0], atol=1e-5)
    if network == "dense":
        with pytest.raises(InputError, match="trained for 3 users"):
            loaded.powers(np.eye(4))
    else:
        assert loaded.powers(np.eye(4)).shape == (4,)


def test_a_users_module_is_loaded_into_a_module_of_theirs(tmp_path):
    policy = train("ul", GAINS, network=with_dropout(), steps=5, out=tmp_path).policy
    loaded = load_policy(tmp_path, with_dropout())
    np.testing.assert_array_equal(loaded.powers(FRESH), policy.powers(FRESH))
    with pytest.raises(InputError, match="your own Sequential"):
        load_policy(tmp_path)
    with pytest.raises(InputError, match="do not fit DenseNetwork"):
        load_policy(tmp_path, DenseNetwork(3))


def test_files_that_are_not_policies_are_named(tmp_path):
    train("ul", GAINS, steps=1, out=tmp_path)
    whole = (tmp_path / "policy.safetensors").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-100])
    (tmp_path / "newer").write_bytes(whole.replace(b'format\\": 1', b'format\\": 9'))
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    for name, message in {
        "cut": "damaged",
        "foreign": "not a powerproof policy",
        "newer": "format 9, and .* upgrade",
        "checkpoint.safetensors": "holds a checkpoint",
        "absent": "there is no policy",
    }.items():
        with pytest.raises(InputError, match=message):
            load_policy(tmp_path / name)
