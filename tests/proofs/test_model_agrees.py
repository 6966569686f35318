"""Song/Model.v and the Python code that trains define the same things.

Interval encloses Coq's definitions at seeded points, and Python's values must lie in the
enclosures. The inputs are multiples of 1/64, so both sides start from the same numbers.
"""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from powerproof.numerics import formulas, networks
from powerproof.numerics.networks import Network, Sigmoid, Supervised, Unsupervised, features
from powerproof.numerics.networks import model as network_module
from powerproof.numerics.networks.descent import descend, train
from powerproof.numerics.networks.initialisation import InitialConditions, initial_conditions
from powerproof.proofs import PROOFS
from powerproof.verify.trusted_solvers.coq import building

SEEDS = (0, 1)
ROUNDING = 1e-12
"""The relative error allowed to Python's floats."""
WIDEST = 1e-9
"""The relative width allowed to an enclosure. Interval's exp and ln are good to about 13 digits."""
SAMPLES = 2
WIDTHS = (4, 3, 2, 2)
DEEPER = (4, 3, 3, 2, 2)
ETA, GAMMA = 0.25, 0.75


class Softplus:
    """A hidden activation that differs from both outputs. Interval cannot enclose erf."""

    def value(self, x, functions):
        return functions.log1p(functions.exp(x))

    def slope(self, x, functions):
        return functions.logistic(x)


SOFTPLUS = "{| value := fun x => ln (1 + exp x); slope := fun x => 1 / (1 + exp (- x)) |}"
LINEAR_OUTPUT, SIGMOID_OUTPUT = Network(Softplus()), Network(Softplus(), Sigmoid())


def literal(values):
    """A number, or nested lists of numbers, in Coq."""
    if isinstance(values, list | tuple | np.ndarray):
        return f"({' :: '.join(map(literal, values))} :: nil)"
    exact = Fraction(values)
    return f"({exact.numerator} / {exact.denominator})"


class Point:
    """Seeded inputs, as arrays and as Coq's terms."""

    def __init__(self, seed, widths=WIDTHS):
        self.rng = np.random.default_rng(seed)
        self.amplitudes = self.draw((SAMPLES, 2, 2), 0.25, 2)
        self.labels = self.draw((SAMPLES, 2), 0, 1)
        # The identity keeps the least singular values away from 0, where their formula cancels.
        self.weights = [np.eye(*shape) + self.draw(shape, -0.5, 0.5) for shape in pairwise(widths)]
        self.supervised = Supervised(LINEAR_OUTPUT, self.amplitudes, self.labels)
        self.unsupervised = Unsupervised(SIGMOID_OUTPUT, self.amplitudes)

        sizes = " :: ".join(map(str, widths))
        layers = f"{len(widths) - 1} (fun l => nth l ({sizes} :: nil) 0)%nat {SOFTPLUS}"
        self.linear, self.sigmoid = f"(linear_output {layers})", f"(sigmoid_output {layers} 1)"
        self.h = f"(matrix_of {literal(features(self.amplitudes))})"
        self.y = f"(matrix_of {literal(self.labels)})"
        self.theta = f"(fun l => matrix_of (nth (pred l) {literal(self.weights)} nil))"
        self.labelled = f"{self.linear} {SAMPLES} {self.h} {self.y}"
        self.unlabelled = f"(plain_system 2) {self.sigmoid} {SAMPLES} {self.h}"

    def draw(self, shape, low, high):
        return np.round(self.rng.uniform(low, high, shape) * 64) / 64


# Each quantity maps a seed to Coq's terms, and to Python's values of them. Python may have several
# ways to compute the values, and then gives one row for each.


def three_links(seed):
    point = Point(seed)
    amplitudes = point.draw((3, 3), 0.25, 2)
    powers, noise, weights = point.draw((3, 3), 0.25, 2)
    p, n, w = (f"(vector_of {literal(values)})" for values in (powers, noise, weights))
    gains = f"(gains_of 3 (vector_of {literal(features(amplitudes))}))"
    system = f"{{| users := 3; priority := {w}; noise := {n} |}}"
    return f"{system} {gains} {p}", (amplitudes**2, powers, noise, weights)


def rate(seed):
    arguments, arrays = three_links(seed)
    return [f"sum_rate {arguments}"], formulas.sum_rate(*arrays, log1p=np.log1p)


def rate_gradient(seed):
    arguments, arrays = three_links(seed)
    return [f"rate_gradient {arguments} {k}%nat" for k in range(3)], formulas.rate_gradient(*arrays)


def outputs(point, network, objective):
    entries = np.ndindex(SAMPLES, 2)
    terms = [f"powers {network} {point.h} {point.theta} {n}%nat {k}%nat" for n, k in entries]
    return terms, objective.powers(point.weights).ravel()


def linear_outputs(seed):
    point = Point(seed)
    return outputs(point, point.linear, point.supervised)


def sigmoid_outputs(seed):
    point = Point(seed)
    return outputs(point, point.sigmoid, point.unsupervised)


def supervised_loss(seed):
    point = Point(seed)
    return [f"f_sup {point.labelled} {point.theta}"], point.supervised.loss(point.weights)


def unsupervised_loss(seed):
    point = Point(seed)
    return [f"f_UL {point.unlabelled} {point.theta}"], point.unsupervised.loss(point.weights)


def step(point, gradient, objective):
    """One seeded entry of each layer after a step, by backpropagation and by torch's autograd."""
    entries = [tuple(point.rng.integers(layer.shape)) for layer in point.weights]
    stepped = f"descend ({gradient}) {literal(ETA)} {point.theta} 1"
    terms = [f"{stepped} {n}%nat {i}%nat {j}%nat" for n, (i, j) in enumerate(entries, start=1)]
    *_, by_hand = descend(objective, point.weights, ETA, 1)
    by_autograd = train(objective, point.weights, ETA, 1).weights
    return terms, [
        [layer[entry] for layer, entry in zip(weights, entries, strict=True)]
        for weights in (by_hand, by_autograd)
    ]


def supervised_step(seed):
    point = Point(seed)
    return step(point, f"f_sup_gradient {point.labelled}", point.supervised)


def unsupervised_step(seed):
    point = Point(seed)
    return step(point, f"f_UL_gradient {point.unlabelled}", point.unsupervised)


def alpha0(seed):
    """From the weights themselves: Coq takes the singular values, as numpy does."""
    point = Point(seed, DEEPER)
    term = f"alpha0 4 {literal(GAMMA)} (conditions_at {point.labelled} {point.theta})"
    return [term], initial_conditions(point.supervised, point.weights, GAMMA).alpha0


def assumption_3(seed):
    """The two margins, from given singular values and norms."""
    point = Point(seed)
    (largest, smallest), others = point.draw((2, 4), 0.25, 2), point.draw(4, 0.25, 2)
    spectra = (f"(vector_of (0 :: {literal(values)}))" for values in (largest, smallest))
    given = f"(Build_initial_conditions {' '.join([*spectra, *map(literal, others)])})"
    terms = [
        f"lambda_F {given} ^ {power} / {side}_threshold 4 {literal(GAMMA)} {given}"
        for power, side in ((2, "first"), (3, "second"))
    ]
    return terms, InitialConditions(GAMMA, largest, smallest, *others).margins()


def changed(owner, name, change):
    """A bug that passes the real function's result through `change`."""
    real = getattr(owner, name)
    return owner, name, lambda *args, **options: change(real(*args, **options))


@dataclass(frozen=True)
class Quantity:
    at: Callable
    right: str
    """A piece of Model.v, for which `wrong` is planted."""
    wrong: str
    python_bug: tuple


QUANTITIES = [
    Quantity(
        rate,
        "else gains k j * p j",
        "else gains j k * p j",
        changed(formulas, "split_gains", lambda split: (split[0], split[1].mT)),
    ),
    Quantity(
        rate_gradient,
        "/ unwanted k * gains k j",
        "/ unwanted j * gains k j",
        changed(formulas, "rate_gradient", lambda nats: nats / np.log(2)),
    ),
    Quantity(
        linear_outputs,
        "last := identity",
        "last := sigma",
        changed(network_module, "features", lambda rows: rows[..., [0, 2, 1, 3]]),
    ),
    Quantity(
        sigmoid_outputs,
        "Pmax / (1 + exp (- x))",
        "Pmax / (1 + exp x)",
        changed(networks.Sigmoid, "value", lambda power: 1 - power),
    ),
    Quantity(
        supervised_loss,
        "(powers net h W n k - y n k) ^ 2",
        "(powers net h W n k - y k n) ^ 2",
        changed(Supervised, "of_powers", lambda loss: loss / 2),
    ),
    Quantity(
        unsupervised_loss,
        "sample (k * K + j)%nat ^ 2",
        "sample (k * K + j)%nat",
        (Unsupervised, "gains", property(lambda self: self.amplitudes)),
    ),
    Quantity(
        supervised_step,
        "2 * (p n k - y n k)",
        "p n k - y n k",
        changed(Supervised, "power_gradient", lambda gradient: gradient / 2),
    ),
    Quantity(
        unsupervised_step,
        "(gradient W) (- eta)",
        "(gradient W) eta",
        changed(networks.Sigmoid, "slope", lambda slope: 2 * slope),
    ),
    Quantity(
        alpha0,
        "lambda_F c ^ 2 * product_from 3 L (lambda c) ^ 2",
        "lambda_F c ^ 2 * product_from 4 L (lambda c) ^ 2",
        changed(np.linalg, "svdvals", np.flip),
    ),
    Quantity(
        assumption_3,
        "2 / 3 * (1 + largest c l)",
        "3 / 2 * (1 + largest c l)",
        changed(InitialConditions, "margins", np.flip),
    ),
]
each_quantity = pytest.mark.parametrize("quantity", QUANTITIES, ids=lambda q: q.at.__name__)


def enclose(groups, scratch):
    """Enclose each group's terms under its own copy of Model.v, in one run of Coq."""
    script = ["From Coq Require Import List.", "Require Import Enclosures."]
    for number, (model, terms) in enumerate(groups):
        goals = [f"Goal {term} = 0. print_enclosure. Abort." for term in terms]
        script += [f"Module Copy{number}.", model, *goals, f"End Copy{number}."]
    tactics = Path(__file__).resolve().with_name("Enclosures.v")
    assert building.build([tactics], scratch) == {}
    tree = building.tree_of(tactics, scratch)
    (tree / "Points.v").write_text("\n".join(script), encoding="utf-8")
    command = ["coqc", "-w", "-all", *building.LOAD_PATH, "Points.v"]
    done = subprocess.run(command, cwd=tree, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    printed = re.findall(r"(-?0x[\da-f.]+p[-+]\d+)", done.stdout)
    bounds = np.array([float.fromhex(end) for end in printed]).reshape(-1, 2)
    sizes = [len(terms) for _, terms in groups]
    assert len(bounds) == sum(sizes)
    return np.split(bounds, np.cumsum(sizes)[:-1])


@pytest.fixture(scope="module")
def enclosures(tmp_path_factory):
    """For each quantity: an array of bounds for each seed, then one with its bug in Model.v."""
    model = (PROOFS / "Song/Model.v").read_text(encoding="utf-8")
    groups = []
    for quantity in QUANTITIES:
        assert model.count(quantity.right) == 1
        terms = [quantity.at(seed)[0] for seed in SEEDS]
        groups += [(model, at_seed) for at_seed in terms]
        groups.append((model.replace(quantity.right, quantity.wrong), terms[0]))
    found = iter(enclose(groups, tmp_path_factory.mktemp("coq")))
    return {quantity.at: [next(found) for _ in range(len(SEEDS) + 1)] for quantity in QUANTITIES}


def agree(bounds, values):
    low, high = bounds.T
    slack = ROUNDING * np.abs(low)
    assert np.all(high - low <= WIDEST * np.abs(low)), "an enclosure is too wide to tell anything"
    return bool(np.all((low - slack <= values) & (values <= high + slack)))


@each_quantity
def test_python_lies_in_coqs_enclosure(quantity, enclosures):
    *at_seeds, _ = enclosures[quantity.at]
    for seed, bounds in zip(SEEDS, at_seeds, strict=True):
        assert agree(bounds, quantity.at(seed)[1])


@each_quantity
def test_a_bug_in_the_coq_model_is_caught(quantity, enclosures):
    assert not agree(enclosures[quantity.at][-1], quantity.at(SEEDS[0])[1])


@each_quantity
def test_a_bug_in_python_is_caught(quantity, enclosures, monkeypatch):
    monkeypatch.setattr(*quantity.python_bug)
    assert not agree(enclosures[quantity.at][0], quantity.at(SEEDS[0])[1])
