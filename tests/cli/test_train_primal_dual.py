import inspect
import json
from dataclasses import asdict

import pytest

from powerproof.cli.primal_dual import primal_dual
from powerproof.numerics.duality import Policy, Settings, train


@pytest.fixture
def run(invoke, tmp_path):
    return lambda options: invoke("train", "primal-dual", "--out", str(tmp_path), *options.split())


def test_capacity_is_trained_and_held_against_water_filling(run, tmp_path):
    options = "--users 4 --half-life 30 --batch 128 --samples 20000"
    status, text, _ = run(options)
    assert status == 0
    assert "P* (water-filling)    2.851715" in text
    assert "best constant policy  2.3" in text
    assert Policy.load(tmp_path / "policy.safetensors").actions == 4
    assert (tmp_path / "curve.csv").read_text().startswith("step,objective,")

    status, text, _ = run(f"{options} --json")
    record = json.loads(text)
    assert (status, record["status"], record["format"]) == (0, "feasible", 1)
    assert record["objective"]["value"] == pytest.approx(record["optimum"], rel=0.03)
    assert record["constant"]["status"] == "feasible"
    assert record.items() >= json.loads((tmp_path / "result.json").read_text()).items()


def test_levels_a_total_and_a_tolerance(run, tmp_path):
    options = "--users 2 --levels 0,1,3 --total-power 4 --tolerance budget=0.2"
    status, text, _ = run(f"{options} --steps 2 --samples 4000")
    assert status == 0
    assert "not a bound" in text
    assert "water-filling" not in text
    powers = Policy.load(tmp_path / "policy.safetensors").act([[2.0, 2.0]] * 500)
    assert set(powers.flat) == {0, 1, 3}
    assert powers.sum(1).max() == 4
    record = json.loads((tmp_path / "result.json").read_text())
    assert record["tolerances"]["E f[2] >= -2"] == 0.2


def test_a_policy_that_loses_to_constant_power_says_so(run):
    _, text, _ = run("--users 2 --method paper --steps 1 --samples 4000")
    assert "Warning: the policy loses to constant power" in text


def test_an_infeasible_problem_fails_without_a_policy(run, tmp_path):
    status, text, _ = run("--problem fairness --users 2 --min-rate 2 --steps 5 --samples 400")
    assert status == 1
    assert text.startswith("infeasible")
    assert "objective" not in text
    assert not (tmp_path / "policy.safetensors").exists()


def test_a_zero_budget_is_silence(run):
    status, text, _ = run("--users 2 --budget 0 --steps 2 --samples 400 --json")
    record = json.loads(text)
    assert (status, record["objective"]["value"], record["optimum"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--budget -1", "budget must be"),
        ("--budget nan", "budget must be"),
        ("--users 0", "1 to 200 users"),
        ("--problem interference --users 30", "1 to 6 users"),
        ("--min-rate 1", "only to --problem fairness"),
        ("--device tpu", "device"),
        ("--samples 3", "at least 400"),
        ("--steps 0", "at least 1"),
        ("--levels 0,one", "needs numbers"),
        ("--on-off --method paper", "need the method"),
        ("--tolerance min-rate=0.1", "can name budget"),
        ("--tolerance 2", "below 1"),
        ("--batch 100000000", "at most"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, tmp_path, options, message):
    status, _, error = run(options)
    assert status == 2
    assert message in error
    assert error.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_the_command_and_the_library_have_the_same_defaults():
    library = asdict(Settings()) | {
        name: parameter.default for name, parameter in inspect.signature(train).parameters.items()
    }
    options = inspect.signature(primal_dual).parameters
    shared = (options.keys() & library.keys()) - {"out", "problem", "tolerance"}
    assert len(shared) == 11
    assert {name: options[name].default for name in shared} == {n: library[n] for n in shared}
