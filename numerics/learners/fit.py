"""`train`: from a user's channels to a policy, by any of the four learners."""

import hashlib
import math
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch import from_numpy, nn

from powerproof.errors import InputError
from powerproof.numerics.instances import Instances, instances, per_user
from powerproof.numerics.learners.architectures import DenseNetwork, EquivariantNetwork, predict
from powerproof.numerics.learners.constraints import require_learnable
from powerproof.numerics.learners.inputs import suited_to
from powerproof.numerics.learners.labels import Source, label_samples, require_source
from powerproof.numerics.learners.policy import POLICY, Policy, describe, require_usable
from powerproof.numerics.learners.recipe import (
    Inputs,
    Method,
    Optimiser,
    Recipe,
    equivariant_recipe,
)
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.learners.scoring import has_solution, mean_value, reward_for
from powerproof.numerics.learners.steps import Trainer
from powerproof.numerics.learners.trials import fresh_network
from powerproof.numerics.learners.units import fractions_of_limit, normalised
from powerproof.numerics.learners.validation import Validation
from powerproof.numerics.objectives import Name, Objective
from powerproof.numerics.training.checkpoints import load_tensors, tensor_file
from powerproof.numerics.training.devices import device_named
from powerproof.numerics.training.loop import CHECKPOINT, Curve, resumable, run_folder, run_learner
from powerproof.numerics.training.threads import threads_for
from powerproof.outputs import OutputFolder

LABELS = "labels.safetensors"
FEW_LABELS = 400
MOST_HELD_OUT = 2_000
DENSE_STEPS, EQUIVARIANT_STEPS = 10_000, 1_500


@dataclass(frozen=True)
class Trained:
    """What `train` returns. `trained.policy.powers(gains)` applies the network to new channels.

    Attributes:
        policy: The weights that did best on the held-out channels, as a `Policy`.
        curve: The rows of curve.csv, each with `step`, `loss` and `validation_rate`. For another
            objective than the sum rate, the last is `validation_value`.
        best_step: The step at which the policy's weights were kept.
        validation_rate: The policy's mean sum rate on the held-out channels, in bit/s/Hz.
        held_out: The indices of those channels. They chose the step, so a fresh set is fairer.
        labelled, label_rate: How many channels had labels, and the labels' own mean sum rate.
        validation_value, label_value: The same two means, of the objective.
        infeasible: How many channels were left out, because no powers meet their constraints.
    """

    policy: Policy
    curve: Curve
    best_step: int
    validation_rate: float
    held_out: NDArray[np.int64]
    labelled: int
    label_rate: float | None
    validation_value: float
    label_value: float | None
    infeasible: int


def train(
    method: Method,
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    network: Literal["dense", "equivariant"] | nn.Module = "dense",
    inputs: Inputs | None = None,
    labels: Source | ArrayLike | None = None,
    labelled: int | None = None,
    steps: int | None = None,
    learning_rate: float | None = None,
    optimiser: Optimiser | None = None,
    batch_size: int | None = None,
    label_weight: float | None = None,
    pretrain_steps: int | None = None,
    objective: Name | Objective = "sum-rate",
    min_rate: ArrayLike | None = None,
    total_power: float | None = None,
    on_off: bool = False,
    snr_gap: float = 1,
    sinr_cap: float | None = None,
    circuit_power: float | None = None,
    inefficiency: float = 1,
    seed: int = 0,
    log_every: int = 100,
    device: str = "cpu",
    out: Path | str | None = None,
) -> Trained:
    """Train a network that turns channels into powers. docs/learners.md lists the defaults.

    Args:
        method: "sl" (supervised) copies labels, and "ul" (unsupervised) raises the objective. "ssl"
            (semi-supervised) does both at once, and "pretrained" does one and then the other.
        gains: (N, K, K) power gains, receiver first. A tenth, at most 2,000, is held out.
        noise, p_max, weights: The noise power, the power limit and the weight of each link's rate.
            Each is one number, one for each user, or an (N, K) array.
        network: "dense", "equivariant", or any module from amplitudes (B, K, K) to fractions of the
            limit (B, K), which is then trained in place.
        inputs: What the dense network sees: "standard", "raw", "log" or "links". By default it is
            "links" if the gains show path loss, and otherwise "standard".
        labels: A source that `make_labels` knows, or (M, K) powers for the first M channels.
        labelled: How many channels have labels.
        steps, learning_rate, optimiser, batch_size: Their defaults depend on the network.
        label_weight: For "ssl", the weight of the squared error beside the sum rate.
        pretrain_steps: For "pretrained", the number of supervised steps.
        objective, min_rate, total_power, on_off, snr_gap, sinr_cap, circuit_power, inefficiency:
            As for `optimum`. The policy keeps them, and its powers meet the constraints.
        seed: Fixes the split, the initial weights, the batches and dropout.
        log_every: The number of steps between scores on the held-out channels.
        device: "cpu", "cuda" or "cuda:N".
        out: A folder for the checkpoint, curve and policy. A run that is found there is resumed.

    Returns:
        A `Trained`, whose `policy` has the weights that scored best.

    >>> from powerproof.numerics import rayleigh
    >>> trained = train("ul", rayleigh(3, 500, seed=0), network="equivariant", steps=20)
    >>> trained.policy.powers(rayleigh(3, 10, seed=1)).shape
    (10, 3)
    """
    target, folder = device_named(device), run_folder(out, POLICY, LABELS)
    channels = instances(gains, noise, p_max, weights)
    goal = Objective.of(
        objective,
        min_rate=min_rate,
        total_power=total_power,
        on_off=on_off,
        snr_gap=snr_gap,
        sinr_cap=sinr_cap,
        circuit_power=circuit_power,
        inefficiency=inefficiency,
    )
    require_learnable(goal)
    equivariant = network == "equivariant" or isinstance(network, EquivariantNetwork)
    recipe = _recipe(
        method,
        equivariant,
        seed,
        learning_rate=learning_rate,
        optimiser=optimiser,
        batch_size=batch_size,
        label_weight=label_weight,
        pretrain_steps=pretrain_steps,
    )
    if steps is None:
        steps = EQUIVARIANT_STEPS if equivariant else DENSE_STEPS
    source = _label_source(method, labels, labelled, channels, goal)
    known = channels.samples if isinstance(source, str) else len(source)

    samples = normalised(channels)
    solvable = has_solution(goal, samples)
    kept, held_out = _split(solvable, known, seed)
    taught = kept[: _label_count(method, labelled, int(solvable[:known].sum()), len(kept))]
    pool = samples[kept]
    if network == "dense" and inputs is None:
        inputs = _stored_inputs(folder) or suited_to(pool.amplitudes)
    module = _network(network, inputs, pool, seed).to(target)
    require_usable(module, pool[:8])

    labelling = {
        "channels": _digest(samples.amplitudes, samples.weights),
        "labels": source if isinstance(source, str) else _digest(source),
        "labelled": len(taught),
        "seed": seed,
    }
    if not goal.is_plain:
        labelling["objective"] = replace(goal, bandwidth=None).settings()
        labelling["limits"] = _digest(np.ascontiguousarray(samples.limits))
    settings = {**asdict(recipe), "network": describe(module), "device": target.type, **labelling}
    # Refuse a folder that holds another run before spending time on labels.
    resumable(folder, settings, steps=steps, log_every=log_every)
    if not isinstance(source, str):
        fractions = source[taught]
    elif (stored := _stored_labels(folder, labelling)) is not None:
        fractions = stored
    else:
        found = label_samples(source, pool[: len(taught)], pool, goal, seed=seed, device=target)
        fractions = found.astype(np.float32)
        if folder is not None:
            tensors = {"labels": from_numpy(fractions)}
            folder.update({LABELS: tensor_file("label set", tensors, labelling)})

    column = "validation_rate" if goal.name == "sum-rate" else "validation_value"
    validation = Validation(samples[held_out], partial(mean_value, goal), column)
    trainer = Trainer(
        module,
        recipe,
        unlabelled=pool,
        labelled=pool[: len(taught)],
        labels=fractions,
        validation=validation,
        reward=reward_for(goal),
    )
    with threads_for(module):
        curve = run_learner(
            trainer, steps=steps, log_every=log_every, settings=settings, out=folder, label=method
        )
    if not math.isfinite(curve[-1][column]):
        raise InputError(
            "training ended with a value that is not finite; try a lower learning rate"
        )
    module.load_state_dict(validation.best_weights)
    policy = Policy(module, channels.users, goal)
    if folder is not None:
        folder.update({POLICY: policy.to_bytes()})
    best = validation.best_value
    as_rate = replace(goal, name="sum-rate", circuit_power=None, inefficiency=1)
    label_rate, label_value = (
        mean_value(each, pool[: len(taught)], fractions) if len(taught) else None
        for each in (as_rate, goal)
    )
    return Trained(
        policy,
        curve,
        best_step=int(next(row["step"] for row in curve if row[column] == best)),
        validation_rate=best
        if goal.name == "sum-rate"
        else mean_value(as_rate, samples[held_out], predict(module, samples[held_out])),
        held_out=held_out,
        labelled=len(taught),
        label_rate=label_rate,
        validation_value=best,
        label_value=label_value,
        infeasible=int((~solvable).sum()),
    )


def _recipe(method: Method, equivariant: bool, seed: int, **options: Any) -> Recipe:
    _require_among("method", method, Method)
    given = {name: value for name, value in options.items() if value is not None}
    for name, owner in (("label_weight", "ssl"), ("pretrain_steps", "pretrained")):
        if name in given and method != owner:
            raise InputError(f"{name} applies only to the method {owner}")
    usual = Recipe(method=method, learning_rate=0.003, seed=seed)
    recipe = replace(equivariant_recipe(method, seed) if equivariant else usual, **given)
    _require_among("optimiser", recipe.optimiser, Optimiser)
    for name, least in (("batch_size", 2), ("pretrain_steps", 1), ("label_weight", 0), ("seed", 0)):
        if not least <= getattr(recipe, name) < 2**63:
            raise InputError(
                f"{name} must be at least {least} and below 2^63, not {getattr(recipe, name)}"
            )
    if not 0 < recipe.learning_rate < 1e37:
        raise InputError(
            "learning_rate must be finite and positive in single precision, "
            f"not {recipe.learning_rate}"
        )
    return recipe


def _label_source(
    method: Method,
    labels: Source | ArrayLike | None,
    labelled: int | None,
    channels: Instances,
    goal: Objective,
) -> str | Singles:
    """The name of a source, or fractions of the limit for the first channels."""
    if method == "ul":
        if labels is not None or labelled is not None:
            raise InputError("the method ul uses no labels; sl, ssl and pretrained do")
        return np.zeros((0, channels.users), np.float32)
    if labels is None:
        # These two are convex, so their optimum is cheap.
        return "optimum" if goal.name in ("max-min", "proportional-fair") else "graph"
    if isinstance(labels, str):
        require_source(labels, goal)
        return labels
    shape = np.shape(labels)
    if len(shape) != 2 or shape[0] > channels.samples or shape[1] != channels.users:
        raise InputError(
            f"the labels have shape {shape}, but must be rows of {channels.users} powers, "
            f"for at most {channels.samples} channels"
        )
    powers = per_user("labels", labels, shape)
    return fractions_of_limit(powers, channels.p_max[: len(powers)]).astype(np.float32)


def _split(
    solvable: NDArray[np.bool_], known: int, seed: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Shuffle, and hold out a tenth. The first `known` channels have labels, so they go first."""
    samples = int(solvable.sum())
    if samples < 3 <= len(solvable):
        raise InputError(
            f"training needs at least 3 channels on which the constraints can be met, but only "
            f"{samples} of the {len(solvable)} are"
        )
    if samples < 3:
        raise InputError(f"training needs at least 3 channels, not {samples}")
    order = np.flatnonzero(solvable)[np.random.default_rng(seed).permutation(samples)]
    order = order[np.argsort(order >= known, kind="stable")]
    held_out = min(max(1, samples // 10), MOST_HELD_OUT)
    return order[:-held_out], order[-held_out:]


def _label_count(method: Method, wanted: int | None, known: int, kept: int) -> int:
    if method == "ul":
        return 0
    most = min(known, kept)
    if wanted is None:
        # Labels given for only some channels are the few that the user means SSL to have.
        wanted = most if method == "sl" or known <= kept else min(most, FEW_LABELS)
    if wanted < 2:
        raise InputError(f"the method {method} needs at least 2 labels, not {wanted}")
    if wanted > most:
        raise InputError(
            f"{wanted} labelled channels were asked for, but only {most} can have labels "
            "once the validation set is held out"
        )
    return wanted


def _network(choice: str | nn.Module, inputs: Inputs | None, pool: Samples, seed: int) -> nn.Module:
    users = pool.weights.shape[-1]
    if choice != "dense" and inputs is not None:
        raise InputError("inputs applies only to the network dense")
    if isinstance(choice, nn.Module):
        network = choice
    else:
        _require_among("network", choice, Literal["dense", "equivariant"])
        _require_among("inputs", inputs or "standard", Inputs)
        design = (inputs or "standard") if choice == "dense" else "equivariant"
        network = fresh_network(design, users, seed)
    if isinstance(network, DenseNetwork) and network.users != users:
        raise InputError(f"the network is for {network.users} users, but the channels have {users}")
    # One that has been calibrated, and perhaps trained, keeps its scaling.
    if isinstance(network, DenseNetwork) and not network.centre.any():
        network.calibrate(pool.amplitudes)
    return network


def _stored_inputs(folder: OutputFolder | None) -> Inputs | None:
    """A run keeps the inputs that it began with."""
    if folder is None or not (folder.path / CHECKPOINT).exists():
        return None
    _, record = load_tensors(folder.path / CHECKPOINT, "checkpoint")
    inputs: Inputs | None = record["settings"].get("network", {}).get("inputs")
    return inputs


def _stored_labels(folder: OutputFolder | None, labelling: dict[str, Any]) -> Singles | None:
    if folder is None or not (folder.path / LABELS).exists():
        return None
    tensors, record = load_tensors(folder.path / LABELS, "label set")
    return tensors["labels"].numpy() if record == labelling else None


def _digest(*arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.data)
    return f"sha256:{digest.hexdigest()[:16]}"


def _require_among(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")
