"""Judging a statement of any size: by a proof for all sizes, or by what holds at some of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.binders import closed
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.indices import at
from powerproof.verify.kernel.instances import instance, written_out
from powerproof.verify.kernel.rules import SOLVERS, Solvers
from powerproof.verify.kernel.sites import read_site
from powerproof.verify.kernel.sized_rules import Sequent, check_sized_proof, well_defined
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import Formula, all_of, exact, variable
from powerproof.verify.kernel.universal import guarded, judge_for_all
from powerproof.verify.kernel.verdicts import HOLDING, Evidence, Finding, Trust, Verdict, weakest


def judge_sized(statement: ForAll, evidence: Evidence, solvers: Solvers) -> Finding:
    match evidence:
        case {"fails at": sizes, "there": dict(there)} if "proof" not in evidence:
            finding = judge_for_all(instance(statement, sizes), there, solvers)
            if finding.verdict is not Verdict.REFUTED:
                raise Rejected("the statement does not fail at those sizes")
            named = {name: exact(sizes[name]) for name in statement.domain.box if name in sizes}
            return replace(finding, witness={**named, **finding.witness})
        case {"proof": proof, "examples": list(examples)}:
            _check_examples(statement, examples)
            check_sized_proof(sequent_of(statement), proof, solvers)
            by_solver = any(step[0] in SOLVERS for step in all_steps(proof))
            return Finding(Verdict.PROVED, Trust.SOLVER if by_solver else Trust.KERNEL)
        case {"holds at": [_, *_] as instances, "examples": list(examples)}:
            _check_examples(statement, examples)
            findings = [_holding(statement, each, solvers) for each in instances]
            return weakest(findings).as_special_case()
    raise Rejected("the evidence does not fit a statement of any size")


def sequent_of(statement: ForAll) -> Sequent:
    formula = statement.formula
    return Sequent(statement.domain, Formula("and", well_defined(formula), formula))


def all_steps(proof: list[Any]) -> list[Any]:
    """The steps of a proof that has been checked, with those about scalars in their places."""
    return [inner for step in proof for inner in (step[1] if step[0] == "scalars" else [step])]


def occasions(formula: Formula) -> list[Formula]:
    """What must each be true somewhere, for every part of the formula to say anything."""
    return list(dict.fromkeys(_occasions(formula)))


def _occasions(formula: Formula) -> Iterator[Formula]:
    if formula.op == "implies":
        yield from (formula.args[0] & inner for inner in occasions(formula.args[1]))
    elif formula.op == "and" and formula.args:
        yield from (inner for part in formula.args for inner in occasions(part))
    elif formula.op == "every":
        name = f"an index of {id(formula)}"
        for inner in occasions(at(formula, variable(name))):
            yield ~Formula("every", closed(~inner, name), *formula.args[1:])
    else:
        yield all_of([])


def _check_examples(statement: ForAll, examples: list[Any]) -> None:
    """One point for each occasion. It is also a spot check on the statement."""
    needed = occasions(statement.formula)
    if len(examples) != len(needed):
        raise Rejected("too few of the recorded points meet the hypotheses")
    for occasion, example in zip(needed, examples, strict=True):
        sizes, point = _pair(example)
        there, met = instance(statement, sizes), written_out(occasion, sizes)
        site = read_site(point, met, there.domain.box)
        if not (site.inside(there.domain.box) and site.truth(met)):
            raise Rejected("a recorded point does not meet the hypotheses")
        if site.truth(guarded(there.formula)) is False:
            raise Rejected("a recorded point does not satisfy the statement")


def _holding(statement: ForAll, entry: Any, solvers: Solvers) -> Finding:
    sizes, evidence = _pair(entry)
    finding = judge_for_all(instance(statement, sizes), evidence, solvers)
    if finding.verdict not in HOLDING:
        raise Rejected("the statement is not shown to hold at one of the sizes")
    return finding


def _pair(entry: Any) -> tuple[Any, Evidence]:
    match entry:
        case [sizes, dict(inner)]:
            return sizes, inner
    raise Rejected("an entry for some sizes is malformed")
