"""Train a policy for problem (1), and judge it on fresh channels."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.duality.learning import evaluation
from powerproof.numerics.duality.learning.evaluation import Estimate, Evaluation
from powerproof.numerics.duality.learning.learner import PrimalDual, Settings
from powerproof.numerics.duality.learning.policy import Policy
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.devices import device_named
from powerproof.numerics.training.loop import Curve, run_folder, run_learner
from powerproof.numerics.training.threads import threads_for
from powerproof.outputs import OutputFolder

FORMAT = 1
POLICY = "policy.safetensors"
RESULT = "result.json"
STEPS = 6000
DUAL_SAMPLES = 4000


@dataclass(frozen=True)
class Result:
    """What `train` found.

    Attributes:
        status: "feasible" if the policy meets the constraints, "unmet" if it misses one, and
            "infeasible" if every policy must.
        policy: The trained `Policy`. Reading it raises an error unless the status is "feasible".
        last_iterate: The network as training left it, whatever the status.
        evaluation: The `objective`, `performance` and `violations` on fresh channels.
        prices, mu: The multipliers of x <= E f and of g(x) >= 0.
        history: The rows of curve.csv.
        upper_bound: A bound on the optimum P*, for a problem that has a `best_response`.
    """

    status: Literal["feasible", "unmet", "infeasible"]
    """`unmet`: the last iterate misses a constraint. `infeasible`: so does every policy."""
    last_iterate: Policy
    prices: Floats
    """lambda, the multipliers of x <= E f."""
    mu: Floats
    """The multipliers of g(x) >= 0."""
    history: Curve
    evaluation: Evaluation
    upper_bound: Estimate | None
    """A bound on P*, for a problem that has a `best_response`."""
    certificate: Estimate | None
    """For an infeasible problem, the best value of a sum that feasibility makes non-negative."""

    @property
    def policy(self) -> Policy:
        """The trained policy. There is none unless it meets the constraints."""
        if self.status != "feasible":
            raise InputError(self.verdict())
        return self.last_iterate

    def verdict(self) -> str:
        if self.status == "feasible":
            return "the policy meets the constraints"
        if self.status == "infeasible":
            confidence = f"{evaluation.INFEASIBILITY_CONFIDENCE:.2%}"
            return f"the problem is infeasible: no policy meets it ({confidence} confidence)"
        name, worst = max(self.evaluation.violations.items(), key=lambda item: item[1].value)
        return (
            f"no feasible policy was found: {name} is missed by {worst.value:.1%}; "
            "the problem may be infeasible, or may need more steps"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "status": self.status,
            "summary": self.verdict(),
            **asdict(self.evaluation),
            "upper_bound": self.upper_bound and asdict(self.upper_bound),
            "certificate": self.certificate and asdict(self.certificate),
            "lambda": self.prices.tolist(),
            "mu": self.mu.tolist(),
            "steps": self.history[-1]["step"],
        }


def train(
    problem: Problem,
    settings: Settings | None = None,
    *,
    steps: int = STEPS,
    samples: int = 200_000,
    tolerance: float = 0.01,
    log_every: int = 100,
    device: str = "cpu",
    out: Path | str | None = None,
) -> Result:
    """Learn a policy for a problem with average constraints, by Eisen's updates (12)-(15).

    Args:
        problem: A `Problem` of your own, or one from `capacity`, `interference` or `fairness`.
        settings: The learner's `Settings`.
        steps: The number of steps in all, resumed ones included.
        samples: How many fresh channels the trained policy is measured on.
        tolerance: A constraint counts as met if it is missed by at most this share of its size.
        log_every: The number of steps between rows of the history.
        device: "cpu", "cuda" or "cuda:N".
        out: A folder in which to save the run. A run that is found there is resumed.

    Returns:
        A `Result`. Read its `status` before you use its `policy`.

    >>> result = train(capacity(users=2, budget=2), steps=200, samples=2000)
    >>> powers = result.last_iterate.act([[0.5, 2.0]])
    """
    settings = settings or Settings()
    evaluation.require_enough(samples)
    if not 0 <= tolerance < 1:
        raise InputError(f"the tolerance must be at least 0 and below 1, not {tolerance}")
    folder = run_folder(out, POLICY, RESULT)
    learner = PrimalDual(problem, settings, device_named(device))
    with threads_for(learner.policy):
        history = run_learner(
            learner,
            steps=steps,
            log_every=log_every,
            settings={**_identity(problem), **asdict(settings)},
            out=folder,
            label="primal-dual",
        )

        rng, act = np.random.default_rng([settings.seed, 2, 0]), learner.policy.act
        means = evaluation.group_means(problem, act, samples, rng)
    measured = evaluation.evaluate(problem, means, samples)
    met = measured.meets_constraints(tolerance)
    certificate = bound = None
    if not measured.meets_constraints(0):
        certificate = evaluation.infeasibility(problem, means.mean(0), DUAL_SAMPLES, rng)
    if certificate is None:
        bound = evaluation.dual_bound(
            problem, act, means, learner.prices, learner.mu, DUAL_SAMPLES, rng
        )
    result = Result(
        "infeasible" if certificate else "feasible" if met else "unmet",
        learner.policy,
        learner.prices,
        learner.mu,
        history,
        measured,
        bound,
        certificate,
    )
    if folder is not None:
        _save(result, folder)
    return result


def _save(result: Result, folder: OutputFolder) -> None:
    # An earlier stage of this run may have left a policy, which the new result does not describe.
    policy = result.policy.to_bytes() if result.status == "feasible" else None
    folder.update({POLICY: policy, RESULT: json.dumps(result.as_json(), indent=2) + "\n"})


def _identity(problem: Problem) -> dict[str, Any]:
    """What tells one problem from another. Functions are known by their values at one point."""
    rng = np.random.default_rng(0)
    h = problem.draw(rng, 4)
    performance = problem.f(problem.p_max * rng.random((4, problem.actions)), h)
    x = performance.mean(0).clip(*problem.box)
    values = np.concatenate([performance.ravel(), [problem.g0(x)], problem.g(x), *problem.box])
    digest = hashlib.sha256(" ".join(f"{value:.6e}" for value in values).encode()).hexdigest()
    return {
        **problem.settings,
        "actions": problem.actions,
        "p_max": problem.p_max,
        "local": problem.local,
        "problem fingerprint": digest[:12],
    }
