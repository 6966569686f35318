"""Train a policy for problem (1), and judge it on fresh channels."""

import json
import logging
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from powerproof.numerics.duality.learning import bounds, evaluation
from powerproof.numerics.duality.learning.aiming import aim_policy
from powerproof.numerics.duality.learning.constant import best_constant
from powerproof.numerics.duality.learning.evaluation import Tolerance
from powerproof.numerics.duality.learning.gated import GatedLearner
from powerproof.numerics.duality.learning.identity import identity
from powerproof.numerics.duality.learning.learner import PrimalDual
from powerproof.numerics.duality.learning.measurement import Estimate, require_enough
from powerproof.numerics.duality.learning.result import (
    Result,
    far_from_the_dual,
    loses_to_constant,
    repeated_channels,
    unspent,
)
from powerproof.numerics.duality.learning.search import Search
from powerproof.numerics.duality.learning.settings import Settings
from powerproof.numerics.duality.learning.survey import Survey
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.training.checkpoints import load_tensors
from powerproof.numerics.training.devices import device_named
from powerproof.numerics.training.loop import CHECKPOINT, Curve, run_folder, run_learner
from powerproof.numerics.training.threads import threads_for
from powerproof.outputs import OutputFolder

POLICY = "policy.safetensors"
RESULT = "result.json"
PAPERS_STEPS = 6000
HALF_LIVES = 7.5
TESTED_NUMBERS = 4_000_000
"""The test's default channels hold about this many numbers, so a small problem gets more."""
DUAL_SAMPLES = 4000

LOG = logging.getLogger("powerproof.duality")


def train(
    problem: Problem,
    settings: Settings | None = None,
    *,
    steps: int | None = None,
    samples: int | None = None,
    tolerance: Tolerance = 0.0,
    compare: bool = True,
    log_every: int = 100,
    device: str = "cpu",
    out: Path | str | None = None,
) -> Result:
    """Learn a policy for a problem with average constraints, and test it on fresh channels.

    Args:
        problem: A `Problem` of your own, or one from `capacity`, `interference` or `fairness`.
        settings: The learner's `Settings`.
        steps: The number of steps in all, resumed ones included. By default it is 7.5 half-lives,
            up to 6,000, and for the paper's method 6,000.
        samples: How many fresh channels the trained policy is tested on: by default 400,000,
            or up to 2 million for a small problem. With more, it can aim closer to its limits.
        tolerance: The share of its size by which a constraint may be missed. Give one number, a
            list in the order of `evaluation.violations`, or a dict such as
            `{"f[2]": 0.01, "g[0]": 0.05}`.
        compare: Whether to find the best constant policy, and the dual estimate.
        log_every: The number of steps between rows of the history.
        device: "cpu", "cuda" or "cuda:N".
        out: A folder in which to save the run. A run that is found there is resumed.

    Returns:
        A `Result`. Read its `status` before you use its `policy`. Its `warnings` are also logged.

    >>> result = train(capacity(users=2, budget=2), steps=200, samples=2000)
    >>> powers = result.last_iterate.act([[0.5, 2.0]])
    """
    settings = settings or Settings()
    if samples is None:
        samples = min(max(TESTED_NUMBERS // problem.numbers_per_channel(), 400_000), 2_000_000)
    require_enough(samples)
    folder, hardware = run_folder(out, POLICY, RESULT), device_named(device)
    stored = _stored_settings(folder)
    method = _method(settings, stored)
    survey = Survey(problem, np.random.default_rng([settings.seed, 3, 0]))
    if stored is not None and stored.get("jumps") is not None:
        # They fix the network's shape, and a simulator's own channels may show another number.
        survey.jumps = stored["jumps"]
    learner = (
        PrimalDual(problem, settings, hardware)
        if method == "paper"
        else GatedLearner(problem, settings, survey, hardware)
    )
    allowed = evaluation.tolerances(problem, len(learner.mu), tolerance)
    if problem.best_response is not None:
        bounds.require_upper_bounds(survey, learner.prices)
    if steps is None:
        halving = math.ceil(HALF_LIVES * learner.half_life)
        steps = PAPERS_STEPS if method == "paper" else min(halving, PAPERS_STEPS)
    # A checkpoint that names no method was made by the paper's.
    named = {
        "method": None if method == "paper" else method,
        "jumps": None if method == "paper" else survey.jumps,
        "batch": learner.batch,
        "half_life": learner.half_life,
    }
    with threads_for(learner.policy):
        history = run_learner(
            learner,
            steps=steps,
            log_every=log_every,
            settings={**identity(problem, stored), **asdict(settings), **named},
            out=folder,
            label="primal-dual",
        )
        result = _assess(survey, learner, history, samples, allowed, compare)
    for warning in result.warnings:
        LOG.warning("Warning: %s", warning)
    if folder is not None:
        # An earlier stage may have left a policy, which the new result does not describe.
        policy = result.policy.to_bytes() if result.status == "feasible" else None
        folder.update({POLICY: policy, RESULT: json.dumps(result.as_json(), indent=2) + "\n"})
    return result


def _stored_settings(folder: OutputFolder | None) -> dict[str, Any] | None:
    if folder is None or not (folder.path / CHECKPOINT).exists():
        return None
    _, record = load_tensors(folder.path / CHECKPOINT, "checkpoint")
    return dict(record["settings"])


def _method(settings: Settings, stored: dict[str, Any] | None) -> str:
    resumes_the_papers = stored is not None and stored.get("method") is None
    return settings.method or (
        "paper" if settings.needs_the_papers_method or resumes_the_papers else "gated"
    )


def _assess(
    survey: Survey,
    learner: PrimalDual | GatedLearner,
    history: Curve,
    samples: int,
    allowed: dict[str, float],
    compare: bool,
) -> Result:
    problem, act, prices, mu = survey.problem, learner.policy.act, learner.prices, learner.mu
    # The test must not see the channels that the policy was aimed on.
    testing, aiming, searching, comparing, checking = (
        np.random.default_rng([learner.settings.seed, 2, stream]) for stream in range(5)
    )
    if isinstance(learner, GatedLearner):
        aim_policy(survey, learner.policy, prices, learner.dual.room(), samples, aiming)
    found, measured = evaluation.judge(survey, act, samples, allowed, testing)
    tangent = (
        learner.dual.tangent
        if isinstance(learner, GatedLearner)
        else bounds.tangent_at(problem, measured.mean, mu)
    )

    def dual(respond: bounds.Respond, count: int, rng: np.random.Generator) -> Estimate | None:
        return bounds.dual_value(problem, respond, act, measured, prices, tangent, count, rng)

    certificate = bound = estimate = None
    warnings = repeated_channels(problem)
    if problem.best_response is not None:
        respond = bounds.checked_response(survey, act, checking)
        misses = any(violation.value > 0 for violation in found.violations.values())
        try:
            if misses and found.status != "feasible":
                certificate = bounds.infeasibility(
                    problem, respond, measured.mean, DUAL_SAMPLES, testing
                )
            if certificate is None:
                bound = dual(respond, DUAL_SAMPLES, testing)
        except bounds.BeatenBound as error:
            warnings.append(f"{error}, so it was not used")
    # A solver that ignores the levels or the total gives a bound that is true, but loose.
    if compare and not certificate and (bound is None or problem.allowed.restricted):
        search = Search(survey, act, searching)
        estimate = dual(search.respond, search.channels(min(samples, DUAL_SAMPLES)), searching)
    constant = best_constant(survey, samples, allowed, comparing) if compare else None
    warnings += loses_to_constant(found, constant) + far_from_the_dual(found, estimate or bound)
    if survey.jumps and not learner.settings.estimator.endswith("policy-gradient"):
        warnings.append("f has steps or noise, which only the estimator policy-gradient can follow")
    if found.status != "unmet":
        warnings += unspent(problem, found, prices, mu, tangent[1:])
    elif estimate is not None and estimate.high < found.objective.low:
        warnings.append(
            "the dual estimate is below the objective, which suggests that no policy is feasible"
        )
    return Result(
        status="infeasible" if certificate else found.status,
        last_iterate=learner.policy,
        prices=prices,
        mu=mu,
        history=history,
        evaluation=found,
        upper_bound=bound,
        certificate=certificate,
        dual_estimate=estimate,
        constant=constant,
        warnings=tuple(warnings),
        method="gated" if isinstance(learner, GatedLearner) else "paper",
    )
