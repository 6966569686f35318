"""Turning arms into cached jobs: label, train, test."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, get_args

import numpy as np

from powerproof.claims.experiments.protocol import BATCH, RISING, Arm, Outputs, Plan, Quality
from powerproof.numerics.instances import Floats
from powerproof.numerics.jobs import Arrays, Job, Runner
from powerproof.numerics.learners.recipe import Recipe, equivariant_recipe
from powerproof.numerics.learners.scenarios import Draw, Scenario
from powerproof.verify import Run

TRAIN = "powerproof.numerics.learners.trials:train_trial"
LABEL = "powerproof.numerics.learners.trial_data:label_channels"
SCORE = "powerproof.numerics.learners.trial_data:score_trial"
SOLVE = "powerproof.numerics.learners.trial_data:score_solvers"
LABELS_PER_JOB = 10_000
OPTIMUM_TOLERANCE = 0.001

Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True)
class Outcome:
    """What an arm achieved. Arrays have a row for each seed, and rates are means over channels."""

    rate: Floats
    """With the arm's own kind of outputs. On the seed's test channels, as are the next two."""
    rates: dict[Outputs, Floats]
    """Each from the weights that did best on validation with that kind of outputs."""
    solvers: dict[str, Floats]
    label_rate: Floats
    """Of the training labels; NaN without any."""
    steps: Floats
    curves: Floats
    """The validation rate after each number of `steps`, with the arm's own kind of outputs."""
    soft_curves: Floats

    @property
    def rising(self) -> bool:
        quarter = max(1, len(self.steps) // 4)
        last, before = self.curves[:, -quarter:], self.curves[:, -2 * quarter : -quarter]
        return before.size == 0 or bool(last.mean() - before.mean() > RISING)


_OUTCOMES: dict[tuple[Plan, Arm], Outcome] = {}
"""Claims share arms, and reading an arm's jobs from the cache again is slow."""


def preparing(arms: Sequence[Arm]) -> Callable[[Run], None]:
    """A claim's `prepare`: fill the cache for these arms, with all the workers that there are."""

    def prepare(run: Run) -> None:
        # Starting processes would cost the small version more than it gains from them.
        processes = run.jobs if run.full or run.max_steps else 1
        with Runner(processes=processes, scheduler=run.scheduler) as runner:
            _find(Plan.of(run), arms, runner)

    return prepare


def outcome(plan: Plan, arm: Arm) -> Outcome:
    with Runner() as runner:
        _find(plan, [arm], runner)
    return _OUTCOMES[plan, arm]


def _find(plan: Plan, arms: Sequence[Arm], runner: Runner) -> None:
    missing = [arm for arm in arms if (plan, arm) not in _OUTCOMES]
    for arm, result in Study(plan, runner).outcomes(missing).items():
        _OUTCOMES[plan, arm] = result


class Study:
    def __init__(self, plan: Plan, runner: Runner) -> None:
        self._plan, self._runner = plan, runner
        self._labels: dict[tuple[Arm, int], Arrays] = {}

    def outcomes(self, arms: Sequence[Arm]) -> dict[Arm, Outcome]:
        plan = self._plan
        runs = [(arm, seed) for arm in arms for seed in plan.seeds(arm)]
        self._label(runs)
        jobs = {(arm, seed): self._trial(arm, seed) for arm, seed in runs}
        trials = self._run(jobs, "training")
        tests = {(arm, seed): Draw(arm.scenario, "test", seed, plan.test) for arm, seed in runs}
        scoring = {
            run: Job(
                SCORE,
                design=job.arguments["design"],
                soft=_weights(trials[run], "soft"),
                rounded=_weights(trials[run], "rounded"),
                draw=tests[run],
            )
            for run, job in jobs.items()
        }
        scores = self._run(scoring, "testing")
        solving = {run: Job(SOLVE, draw=draw, tol=OPTIMUM_TOLERANCE) for run, draw in tests.items()}
        solved = self._run(solving, "optimum")

        def collect(arm: Arm) -> Outcome:
            def stacked(results: Mapping[tuple[Arm, int], Arrays], name: str) -> Floats:
                return np.array([results[arm, seed][name] for seed in plan.seeds(arm)], float)

            baselines = ("wmmse", "strongest_link", "optimum", "upper")
            return Outcome(
                rate=stacked(scores, arm.outputs),
                rates={outputs: stacked(scores, outputs) for outputs in get_args(Outputs)},
                solvers={name: stacked(solved, name) for name in baselines},
                label_rate=stacked(self._labels, "rate"),
                steps=stacked(trials, "steps")[0],
                curves=stacked(trials, f"curve.{arm.outputs}"),
                soft_curves=stacked(trials, "curve.soft"),
            )

        return {arm: collect(arm) for arm in arms}

    def labels(self, wanted: Sequence[tuple[Quality | None, Draw]]) -> list[Arrays]:
        """For each draw, its `labels` and their `rates`."""
        graphs = self._graphs(draw.scenario for quality, draw in wanted if quality == "high")
        jobs = [
            Job(LABEL, draw=draw, graph=graphs[draw.scenario] if quality == "high" else None)
            for quality, draw in wanted
        ]
        return self._runner.run(jobs, "labels")

    def _graphs(self, scenarios: Iterable[Scenario]) -> dict[Scenario, Arrays]:
        """The network behind the high-quality labels: one for each scenario."""
        arms = {scenario: Arm(scenario, "ul", equivariant=True) for scenario in scenarios}
        jobs = {s: self._trial(arm, self._plan.seeds(arm)[0]) for s, arm in arms.items()}
        trials = self._run(jobs, "graph networks")
        return {scenario: _weights(trial, "soft") for scenario, trial in trials.items()}

    def _label(self, runs: Sequence[tuple[Arm, int]]) -> None:
        blocks = {}
        for arm, seed in runs:
            whole = self._labelled(arm, seed)
            blocks[arm, seed] = [
                (arm.quality, replace(whole, start=at, stop=min(at + LABELS_PER_JOB, whole.stop)))
                for at in range(0, whole.stop, LABELS_PER_JOB)
            ]
        wanted = [*{block: None for pieces in blocks.values() for block in pieces}]
        results = dict(zip(wanted, self.labels(wanted), strict=True))
        for run, pieces in blocks.items():
            self._labels[run] = {"rate": np.array(np.nan)}
            if pieces:
                self._labels[run] = {
                    "labels": np.concatenate([results[block]["labels"] for block in pieces]),
                    "rate": np.concatenate([results[block]["rates"] for block in pieces]).mean(),
                }

    def _trial(self, arm: Arm, seed: int) -> Job:
        plan, scenario, setting = self._plan, arm.scenario, arm.setting
        steps = plan.steps(arm)
        recipe = Recipe(
            method=arm.method, learning_rate=setting.learning_rate, batch_size=BATCH, seed=seed
        )
        if not plan.full:
            recipe = replace(recipe, pretrain_steps=min(recipe.pretrain_steps, steps // 4 + 1))
        no_labels = np.zeros((0, scenario.users), np.float32)
        return Job(
            TRAIN,
            design="equivariant" if arm.equivariant else setting.inputs,
            recipe=equivariant_recipe(arm.method, seed) if arm.equivariant else recipe,
            unlabelled=Draw(scenario, "unlabelled", seed, plan.samples(scenario, arm.unlabelled)),
            labelled=self._labelled(arm, seed),
            labels=self._labels[arm, seed]["labels"] if arm.labelled else no_labels,
            validation=Draw(scenario, "validation", seed, plan.validation),
            steps=steps,
            looks=plan.looks(arm),
        )

    def _labelled(self, arm: Arm, seed: int) -> Draw:
        return Draw(arm.scenario, "labelled", seed, self._plan.samples(arm.scenario, arm.labelled))

    def _run(self, jobs: Mapping[Name, Job], label: str) -> dict[Name, Arrays]:
        return dict(zip(jobs, self._runner.run(list(jobs.values()), label), strict=True))


def _weights(trial: Arrays, outputs: Outputs) -> Arrays:
    start = f"{outputs}."
    return {name.removeprefix(start): v for name, v in trial.items() if name.startswith(start)}
