"""The loop that all learners share: progress, a logged curve, checkpoints, exact resumption."""

import csv
import io
import json
import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from powerproof.errors import InputError
from powerproof.numerics.training.checkpoints import Tensors, load_tensors, tensor_file
from powerproof.outputs import OutputFolder
from powerproof.progress import progress

CHECKPOINT = "checkpoint.safetensors"
CURVE = "curve.csv"
SECONDS_BETWEEN_CHECKPOINTS = 2.0

Curve: TypeAlias = list[dict[str, float]]


class Learner(Protocol):
    def step(self, index: int) -> float:
        """Take step number `index`, counted from 0, and return its loss.

        A step depends only on `state()` and `index`: never on the total number of steps.
        """

    def observe(self) -> dict[str, float]:
        """One row of the curve."""

    def state(self) -> Tensors: ...

    def restore(self, state: Tensors) -> None: ...


def run_folder(out: Path | str | None, *results: str) -> OutputFolder | None:
    """The folder for a run that ends by writing `results`. Call this before any work."""
    if out is None:
        return None
    folder = OutputFolder(out, "run")
    folder.require_free([CHECKPOINT, CURVE, *results])
    return folder


def run_learner(
    learner: Learner,
    *,
    steps: int,
    log_every: int,
    settings: Mapping[str, Any],
    out: OutputFolder | None = None,
    label: str = "training",
) -> Curve:
    """Bring `learner` to `steps` steps, continuing from the checkpoint in `out` if there is one.

    `settings` is everything but `steps` that determines the run, as JSON values. A checkpoint made
    with other settings is refused. The curve has a row every `log_every` steps and one at the end.
    """
    done = 0
    curve: Curve = []
    if found := resumable(out, settings, steps=steps, log_every=log_every):
        state, record = found
        learner.restore(state)
        done, curve = record["step"], record["curve"]
    settings = {**settings, "log_every": log_every}

    def save(step: int) -> None:
        if out is not None:
            record = {"step": step, "settings": settings, "curve": curve}
            checkpoint = tensor_file("checkpoint", learner.state(), record)
            out.update({CHECKPOINT: checkpoint, CURVE: _as_csv(curve) if curve else None})

    last_save = -math.inf
    with progress(label, steps) as advance:
        advance(done)
        for step in range(done + 1, steps + 1):
            require_finite(learner.step(step - 1), step)
            advance(1)
            if step % log_every == 0:
                curve.append({"step": step, **learner.observe()})
            if time.monotonic() - last_save >= SECONDS_BETWEEN_CHECKPOINTS:
                save(step)
                last_save = time.monotonic()
    save(steps)
    # Observed after the checkpoint, since a longer run would not have looked here.
    if steps % log_every:
        curve.append({"step": steps, **learner.observe()})
        if out is not None:
            out.update({CURVE: _as_csv(curve)})
    return curve


def require_finite(loss: float, step: int) -> None:
    if not math.isfinite(loss):
        raise InputError(
            f"training stopped at step {step} because the loss is {loss}; try a lower learning rate"
        )


def resumable(
    out: OutputFolder | None, settings: Mapping[str, Any], *, steps: int, log_every: int
) -> tuple[Tensors, dict[str, Any]] | None:
    """The checkpoint in `out`, if there is one. It is refused unless this run would continue it."""
    if steps < 1 or log_every < 1:
        raise InputError("the number of steps and the logging interval must be at least 1")
    if out is None or not (out.path / CHECKPOINT).exists():
        return None
    state, record = load_tensors(out.path / CHECKPOINT, "checkpoint")
    wanted = json.loads(json.dumps({**settings, "log_every": log_every}))
    for name in wanted | record["settings"]:
        before, now = record["settings"].get(name), wanted.get(name)
        if before != now:
            raise InputError(
                f"{out.path} holds a run with {name} = {before}, not {now}; "
                "repeat its settings to resume it, or choose another folder"
            )
    if record["step"] > steps:
        raise InputError(
            f"{out.path} holds a run of {record['step']} steps, more than the {steps} asked for; "
            "ask for at least as many, or choose another folder"
        )
    return state, record


def _as_csv(curve: Curve) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(curve[0]))
    writer.writeheader()
    writer.writerows(curve)
    return text.getvalue()
