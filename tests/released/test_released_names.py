"""The names, keywords, commands and options in the manual of release 0.1.0 are still there."""

import inspect
from importlib import import_module

import pytest
from typer.main import get_command

from powerproof.cli import app

CHANNELS = "gains noise p_max weights"
SOLVED = "powers rate converged iterations"

# For each module, each name with its keywords if it is a function, or its attributes if a class.
MANUAL = {
    "verify": {
        **dict.fromkeys(("Field", "Plot", "Series", "Table", "all_of", "any_of", "array"), ""),
        **dict.fromkeys(("derivative", "erf", "exact", "exp", "expint", "from_sympy"), ""),
        **dict.fromkeys(("implies", "log", "log1p", "log2", "maximum", "minimum", "named"), ""),
        **dict.fromkeys(("pi", "special_case", "sqrt"), ""),
        "Measurement": "values unfinished",
        "Result": "certificate record summary verdict witness",
        "Run": "full jobs max_steps scheduler seed",
        "at_most": "tolerance",
        "check": "seed",
        "claim": "argument depends_on erratum exhibits expect faults headline name over prepare "
        "reading repaired_by source title",
        "close": "tolerance",
        "exists": "over body witness scope",
        "experiment": "measure samples mean_in confidence test quantity scope",
        "for_all": "over body scope candidates effort",
        "holds_on": "strategy test examples scope",
    },
    "numerics": {
        **dict.fromkeys(("kkt_residual", "optimum", "sum_rate", "wmmse"), ""),
        "rayleigh": "users samples seed cross_amplitude",
    },
    "numerics.audit": {
        "audit": f"{CHANNELS} powers tol time_limit labels seed",
        "Audit": "baselines feasible mean_rate optimum policies write",
        "PolicyAudit": "per_sample",
    },
    "numerics.duality": {
        **dict.fromkeys(("capacity", "log", "log1p"), ""),
        "Policy": "act load save",
        "Problem": "actions best_response constraints local p_max performance sample utility "
        "x_max x_min",
        "Result": "evaluation history last_iterate mu policy prices status upper_bound",
        "Settings": "as_in_the_paper estimator half_life",
        "lagrangian": "samples policy",
        "sampled_optimum": "budget bins",
        "stochastic_dual": "steps",
        "train": "steps samples tolerance",
        "water_filling": "users budget",
    },
    "numerics.duality.binned_capacity": {"capacity_gap": ""},
    "numerics.duality.levels": {"staircase": "", "two_user_interference": ""},
    "numerics.files": {
        "ChannelFile": CHANNELS,
        "read_channels": "quantity layout noise p_max weights key sample_axis",
        "read_powers": "quantity key sample_axis",
        "write_channels": "",
        "write_powers": "method",
    },
    "numerics.jobs": {"Cache": "", "Job": "", "Runner": "run"},
    "numerics.learners": {
        "DenseNetwork": "",
        "EquivariantNetwork": "",
        "Policy": "powers",
        "Trained": "best_step curve validation_rate",
        "load_policy": "network",
        "make_labels": CHANNELS,
        "train": f"{CHANNELS} batch_size device inputs label_weight labelled labels learning_rate "
        "network optimiser out pretrain_steps seed steps",
    },
    "numerics.learners.scenarios": {"Draw": "", "Scenario": ""},
    "numerics.learners.trial_data": {"score_solvers": "draw tol"},
    "numerics.networks": {
        **dict.fromkeys(("Network", "Sigmoid", "descend"), ""),
        **dict.fromkeys(("Supervised", "Unsupervised"), "gradient loss"),
        "SmoothLeakyRelu": "beta gamma",
        "train": "step steps",
    },
    "numerics.networks.initialisation": {"initial_conditions": "gamma", "meeting_assumption_3": ""},
    "numerics.solvers": {
        **dict.fromkeys(("full_power", "strongest_link", "wmmse_step"), CHANNELS),
        **dict.fromkeys(("exhaustive_on_off", "greedy"), f"{CHANNELS} advance"),
        "Optimum": f"{SOLVED} upper",
        "Stationary": SOLVED,
        "fplinq": f"{CHANNELS} advance steps",
        "multistart_wmmse": f"{CHANNELS} advance starts seed",
        "optimum": f"{CHANNELS} advance tol time_limit",
        "wmmse": f"{CHANNELS} advance start tol max_iter",
    },
    "numerics.strategies": {
        **{
            f"{kind}_channels": "users samples"
            for kind in ("badly_scaled", "rayleigh", "sparse", "strong", "tied", "weak")
        },
        "Problem": f"{CHANNELS} powers",
        "channels": "users samples",
        "powers": "shape",
        "problems": "gains",
        "well_scaled_channels": "users samples",
    },
    "numerics.symbolic": {
        "KKTSystem": "conditions feasibility lagrangian lower slackness stationarity upper",
        "PowerControl": f"{CHANNELS} at gradient hessian kkt powers rate",
        "SmallNetwork": "amplitudes labels parameters powers supervised_loss unsupervised_loss "
        "weights",
        "power_control": f"{CHANNELS} users",
        "small_network": "users samples hidden activation output amplitudes labels",
    },
}

READING = "--as --layout --noise --p-max --weights --key --sample-axis --json -o --out"
POWERS = "--powers-as --powers-key --powers-sample-axis"
TRAINING = (
    f"{READING} {POWERS} --network --inputs --labels --labelled --steps --learning-rate "
    "--optimiser --batch-size --label-weight --pretrain-steps --seed --log-every --device"
)
COMMANDS = {
    "check": "--full --out --json --seed --jobs --time-limit --memory-limit --max-steps "
    "--scheduler",
    "list": "--json",
    "show": "",
    "replay": "--claims --json",
    "channels": "--users --samples -o --seed --noise --p-max --weights --k-factor --side --fading",
    "solve": f"{READING} --method --tol --time-limit --max-iter --starts --seed",
    "audit": f"{READING} {POWERS} --latex --labels --tol --time-limit --seed",
    **{f"train {method}": TRAINING for method in ("sl", "ul", "ssl", "pretrained")},
    "train apply": f"{READING} --device",
    "train primal-dual": "--out --problem --users --budget --p-max --min-rate --estimator --steps "
    "--samples --device",
}


def members(thing):
    if inspect.isfunction(thing):
        return set(inspect.signature(thing).parameters)
    return {*dir(thing), *getattr(thing, "__dataclass_fields__", ())}


@pytest.mark.parametrize("module", MANUAL)
def test_python_names(module):
    imported = import_module(f"powerproof.{module}")
    for name, shown in MANUAL[module].items():
        assert set(shown.split()) <= members(getattr(imported, name)), name


def test_commands_and_options():
    root = get_command(app)
    for words, shown in COMMANDS.items():
        command = root
        for word in words.split():
            command = command.commands[word]
        assert set(shown.split()) <= {flag for each in command.params for flag in each.opts}, words
