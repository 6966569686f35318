"""The methods that search for evidence. Nothing here is trusted: the kernel re-checks it."""

from dataclasses import replace

from powerproof.verify.kernel.encoding import decode
from powerproof.verify.kernel.judgement import given_witness, negation
from powerproof.verify.kernel.statements import Exists, Experiment, ForAll, Property
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.methods import running, universal
from powerproof.verify.methods.sizes import examining


def gather(
    statement: ForAll | Exists | Property | Experiment, seed: int, *, refute_only: bool = False
) -> Evidence:
    """Evidence about the statement. For a planted fault, only evidence against it is wanted."""
    match statement:
        case ForAll():
            return _for_all(statement, seed, refute_only)
        case Exists():
            return _existence(statement, seed, refute_only)
        case Property():
            return running.test_property(statement, seed, shrink=not refute_only)
        case Experiment():
            return running.run_experiment(statement)


def _for_all(statement: ForAll, seed: int, refute_only: bool) -> Evidence:
    examine = examining.examine if statement.domain.sizes else universal.examine
    return examine(statement, seed, refute_only=refute_only)


def _existence(statement: Exists, seed: int, refute_only: bool) -> Evidence:
    if statement.witness is not None:
        values = statement.witness() if callable(statement.witness) else statement.witness
        witness = statement.domain.point(values)
    elif opposite := negation(statement):
        effort = max(condition.effort for condition in statement.conditions.values())
        found = universal.examine(replace(opposite, effort=effort), seed)
        if "proof" in found:
            return {"impossible": found}
        if "crossing" in found:
            return {"possible": found}
        if "witness" not in found:
            return {"undecided": "no point was found, nor a proof that none exists; give `witness`"}
        witness = {name: decode(value) for name, value in found["witness"].items()}
    else:
        return {"undecided": "a there-exists, for-all statement needs its `witness`"}

    conditions: dict[str, Evidence] = {}
    for name, condition in statement.conditions.items():
        if refute_only and any("found_by" in each for each in conditions.values()):
            conditions[name] = {"undecided": "not examined, as another condition fails"}
        else:
            inner = given_witness(condition, witness)
            conditions[name] = _for_all(inner, seed, refute_only)
    return {"witness": universal.encoded(witness), "conditions": conditions}
