"""Turning arms into jobs: label, tune, train, test."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np

from powerproof.claims.experiments.protocol import INPUTS, LEARNING_RATES, PILOT_SHARE, Arm, Plan
from powerproof.numerics.jobs import Arrays, Job, Runner
from powerproof.numerics.learners.recipe import Inputs, Recipe, equivariant_recipe
from powerproof.numerics.learners.samples import Singles
from powerproof.numerics.learners.scenarios import Draw, Scenario

TRAIN = "powerproof.numerics.learners.trials:train_trial"
LABEL = "powerproof.numerics.learners.trial_data:label_channels"
LABELS_PER_JOB = 10_000

Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True)
class Setting:
    learning_rate: float
    inputs: Inputs


GRID = [Setting(*choice) for choice in product(LEARNING_RATES, INPUTS)]


class Study:
    def __init__(self, plan: Plan, runner: Runner) -> None:
        self.plan, self._runner = plan, runner
        self._labels: dict[tuple[Arm, int], Singles] = {}

    def train(self, arms: Sequence[Arm]) -> dict[tuple[Arm, int], Arrays]:
        self._label([*arms, *(arm.tuned_on for arm in arms)])
        pilots = self._pilots(arms)
        jobs = {}
        for arm in arms:
            tried = pilots.get(arm.tuned_on)
            setting = max(tried, key=tried.__getitem__) if tried else Setting(0.01, "standard")
            for seed in self.plan.seeds(arm):
                jobs[arm, seed] = self._trial(arm, seed, setting, self.plan.steps(arm))
        return self._run(jobs, "training")

    def _pilots(self, arms: Iterable[Arm]) -> dict[Arm, dict[Setting, float]]:
        tuned = dict.fromkeys(arm.tuned_on for arm in arms if not arm.equivariant)
        jobs = {
            (arm, setting): self._trial(
                arm, self.plan.seeds(arm)[0], setting, max(1, self.plan.steps(arm) // PILOT_SHARE)
            )
            for arm, setting in product(tuned, GRID)
        }
        results = self._run(jobs, "tuning")
        return {arm: {s: float(results[arm, s]["rates"].max()) for s in GRID} for arm in tuned}

    def _trial(self, arm: Arm, seed: int, setting: Setting, steps: int) -> Job:
        plan, scenario = self.plan, arm.scenario
        recipe = Recipe(method=arm.method, learning_rate=setting.learning_rate, seed=seed)
        if not plan.full:
            recipe = replace(recipe, pretrain_steps=steps // 4)
        return Job(
            TRAIN,
            design="equivariant" if arm.equivariant else setting.inputs,
            recipe=equivariant_recipe(arm.method, seed) if arm.equivariant else recipe,
            unlabelled=Draw(scenario, "unlabelled", seed, plan.samples(arm.unlabelled)),
            labelled=Draw(scenario, "labelled", seed, plan.samples(arm.labelled)),
            labels=self._labels.get((arm, seed), np.zeros((0, scenario.users), np.float32)),
            validation=Draw(scenario, "validation", seed, plan.validation),
            steps=steps,
            looks=min(plan.looks, max(4, steps // 150)),
        )

    def _graphs(self, scenarios: Iterable[Scenario]) -> dict[Scenario, Arrays]:
        arms = {scenario: Arm(scenario, "ul", equivariant=True) for scenario in scenarios}
        jobs = {
            scenario: self._trial(arm, self.plan.seeds(arm)[0], GRID[0], self.plan.steps(arm))
            for scenario, arm in arms.items()
        }
        return {s: _weights(trial) for s, trial in self._run(jobs, "graph networks").items()}

    def _label(self, arms: Sequence[Arm]) -> None:
        graphs = self._graphs(arm.scenario for arm in arms if arm.quality == "high")
        blocks = {}
        jobs: dict[tuple[str | None, Draw], Job] = {}
        for arm in arms:
            count = self.plan.samples(arm.labelled)
            for seed in self.plan.seeds(arm) if count else ():
                blocks[arm, seed] = draws = [
                    Draw(arm.scenario, "labelled", seed, min(start + LABELS_PER_JOB, count), start)
                    for start in range(0, count, LABELS_PER_JOB)
                ]
                graph = graphs[arm.scenario] if arm.quality == "high" else None
                jobs |= {(arm.quality, d): Job(LABEL, draw=d, graph=graph) for d in draws}
        results = self._run(jobs, "labels")
        for (arm, seed), draws in blocks.items():
            pieces = [results[arm.quality, draw]["labels"] for draw in draws]
            self._labels[arm, seed] = np.concatenate(pieces)

    def _run(self, jobs: Mapping[Name, Job], label: str) -> dict[Name, Arrays]:
        return dict(zip(jobs, self._runner.run(list(jobs.values()), label), strict=True))


def _weights(trial: Arrays) -> Arrays:
    return {name: value for name, value in trial.items() if name.startswith("weights.")}
