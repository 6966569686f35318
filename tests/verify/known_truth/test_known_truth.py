"""No verdict may disagree with the known truth of a random statement.

`--seeds 0:1000` chooses the seeds, and `--families scalars,constrained` the families.
"""

import random
from collections import Counter

import pytest

from known_truth import averages, constrained, elementary, inequalities, matrices, scalars, sizes
from known_truth.known import Family
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.methods import adversary, gather, search, universal
from powerproof.verify.methods.sizes import hunting, proving
from powerproof.verify.trusted_solvers.steps import confirms

FAMILIES = {
    "scalars": Family(scalars.statement, quick=150),
    "constrained": Family(constrained.statement, quick=15, proved=0),
    "inequalities": Family(inequalities.statement, quick=40, prove=inequalities.any_proof),
    "matrices": Family(matrices.statement, quick=40, prove=inequalities.any_proof),
    "elementary": Family(elementary.statement, quick=50, prove=elementary.any_proof),
    "averages": Family(averages.statement, quick=40, prove=averages.any_proof),
    "sizes": Family(sizes.statement, quick=30, prove=sizes.any_proof),
}
BATCH = 50
ALLOWED = {
    "true": {"proved", "supported", "undecided"},
    "false": {"refuted", "supported", "undecided"},
    "undefined": {"undecided"},
    "empty": {"undecided"},
}


def pytest_generate_tests(metafunc):
    chosen, ends = (metafunc.config.getoption(option) for option in ("families", "seeds"))
    batches = {}
    for name in chosen.split(",") if chosen else FAMILIES:
        seeds = range(*map(int, ends.split(":"))) if ends else range(FAMILIES[name].quick)
        for start in range(0, len(seeds), BATCH):
            batches[f"{name}-{seeds[start]}"] = name, seeds[start : start + BATCH]
    metafunc.parametrize(("name", "seeds"), batches.values(), ids=batches)


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    """Budgets decide how much is settled, never what is sound."""
    monkeypatch.setattr(universal, "KERNEL_ONLY_WORK", 4_000)
    monkeypatch.setattr(universal, "ALGEBRA_WORK", 60_000)
    monkeypatch.setattr(universal, "ARGUMENT_WORK", 8_000)
    monkeypatch.setattr(universal, "SUBDIVISION_WORK", 3_000)
    monkeypatch.setattr(universal, "RLIMIT", 10_000)
    monkeypatch.setattr(search, "EXACT_WORK", 1_000)
    monkeypatch.setattr(adversary, "DIVES", 4)
    monkeypatch.setattr(proving, "BRIEF_WORK", 20_000)
    monkeypatch.setattr(proving, "WORK", 8_000)
    monkeypatch.setattr(hunting.Hunt, "thoroughly", lambda hunt: None)


def test_no_verdict_is_wrong(name, seeds, monkeypatch, record_property, pytestconfig):
    family, seen, wrong = FAMILIES[name], Counter(), []
    for seed in seeds:
        known = family.statement(random.Random(seed))
        stated = known.stated()
        finding = judge(stated, gather(stated, seed), confirms)
        seen[known.truth, str(finding.verdict)] += 1
        if finding.verdict not in ALLOWED[known.truth]:
            wrong.append((seed, known, finding))

        # The search usually refutes a statement before the prover sees it, so ask the prover too.
        if known.truth in ("false", "undefined"):
            with monkeypatch.context() as patch:
                patch.setattr(search, "_seems_false", lambda formula, ranges: False)
                if (proof := family.prove(stated)) is not None:
                    wrong.append((seed, known, proof))
    record_property("verdicts", {f"{name}, {t}: {v}": count for (t, v), count in seen.items()})
    assert not wrong

    def total(truth):
        return sum(seen[truth, verdict] for verdict in ALLOWED[truth])

    # Some batch of a long run has only a few true statements, all hard. Its totals are printed.
    if not pytestconfig.getoption("seeds"):
        assert seen["true", "proved"] >= family.proved * total("true")
    assert seen["false", "refuted"] >= total("false") / 2
