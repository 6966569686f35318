"""Evidence for or against a statement of any size, from the cheapest method to the dearest."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.instances import instance, written_out
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.sized import occasions
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import Formula, has_average, implies
from powerproof.verify.kernel.verdicts import HOLDING, Evidence
from powerproof.verify.methods import universal
from powerproof.verify.methods.locating import encoded_site
from powerproof.verify.methods.sizes.hunting import LADDER, Failure, Hunt, Sizes
from powerproof.verify.methods.sizes.proving import proof_of
from powerproof.verify.report.sized import in_words
from powerproof.verify.trusted_solvers.steps import confirms

SIZES_CHECKED = 3
"""How many sizes are examined one by one, if there is no proof for all."""


def examine(statement: ForAll, seed: int, *, refute_only: bool = False) -> Evidence:
    hunt = Hunt(statement, seed)
    failure, proof = hunt.glance(), None
    if not (failure or refute_only or hunt.undefined):
        proof = proof_of(statement, briefly=True)
    if not (failure or proof):
        failure = hunt.briefly()
    if not (failure or proof or refute_only or hunt.undefined):
        proof = proof_of(statement)
    if not (failure or proof or (hunt.undefined and not refute_only)):
        failure = hunt.thoroughly()
    if failure:
        return _refutation(hunt, hunt.lowered(failure))
    if refute_only:
        return {"undecided": "no counterexample was found"}
    if hunt.undefined:
        return universal.undefined(*hunt.undefined)

    examples = []
    for occasion in occasions(statement.formula):
        if (example := _example(statement, occasion, seed)) is None:
            return universal.unmet(occasion)
        examples.append(example)
    if proof:
        return {"proof": proof, "examples": examples}
    return _at_some_sizes(hunt, examples)


def _refutation(hunt: Hunt, failure: Failure) -> Evidence:
    try:
        there, site = hunt.written(failure)
    except Rejected as refusal:
        with suppress(Rejected):  # A nested expectation fails by a proof, and not by evaluation.
            there = instance(hunt.statement, failure.sizes)
            if has_average(there.formula):
                evidence = universal.examine(there, hunt.seed, refute_only=True)
                if "found_by" in evidence:
                    return _failing(hunt, failure.sizes, evidence)
        return {"undecided": f"it seems to fail at {in_words([failure.sizes])}, but {refusal}"}
    found = {"crossing" if site.equations else "witness": encoded_site(site, there.formula)}
    return _failing(hunt, failure.sizes, found | {"found_by": failure.method})


def _failing(hunt: Hunt, sizes: Sizes, evidence: Evidence) -> Evidence:
    searched = [other for other in hunt.searched if other != sizes]
    return {
        "fails at": sizes,
        "there": evidence,
        "found_by": evidence["found_by"],
        "searched": searched,
    }


def _example(statement: ForAll, occasion: Formula, seed: int) -> list[Any] | None:
    """Sizes, and a point at which the occasion arises."""
    hunt = Hunt(replace(statement, formula=implies(occasion, False)), seed)
    for look in (hunt.glance, hunt.briefly, lambda: _further(hunt)):
        if failure := look():
            with suppress(Rejected):
                failure = hunt.lowered(failure) if max(failure.sizes.values()) > 100 else failure
                site = hunt.written(failure)[1]
                return [failure.sizes, encoded_site(site, written_out(occasion, failure.sizes))]
    return None


def _further(hunt: Hunt) -> Failure | None:
    sizes = [*hunt.small(5), *hunt.around(LADDER)]
    return next(filter(None, (hunt.at(each, dives=2) for each in sizes)), None)


def _at_some_sizes(hunt: Hunt, examples: list[Any]) -> Evidence:
    """From the first sizes at which the hypotheses are met, until one is not proved."""
    statement, holding = hunt.statement, list[Any]()
    first = {name: max(sizes[name] for sizes, _ in examples) for name in hunt.least}
    for rise in range(SIZES_CHECKED):
        sizes = {name: n + rise for name, n in first.items()}
        try:
            there = instance(statement, sizes)
        except Rejected as refusal:
            reason = str(refusal)
            break
        evidence = universal.examine(there, hunt.seed)
        if "found_by" in evidence:
            return _failing(hunt, sizes, evidence)
        if "proof" in evidence:
            holding.append([sizes, evidence])
            continue
        finding = judge(there, evidence, confirms)
        holding += [[sizes, evidence]] * (finding.verdict in HOLDING)
        reason = finding.reason
        break
    if not holding:
        return {"undecided": f"no proof for every size was found; at {in_words([sizes])}, {reason}"}
    if not statement.formula.total and not proof_of(statement, only_defined=True):
        laws = ", each law valid and each mean finite" * has_average(statement.formula)
        return {
            "undecided": "it may be undefined at some size; keep each divisor and each argument "
            f"of a log away from 0{laws}, by the range or with implies(...)"
        }
    return {"holds at": holding, "examples": examples, "searched": hunt.searched}
