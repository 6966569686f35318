"""Judging what Coq answered about a theorem, and a claim from the findings on its parts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.statements import CoqTheorem, Statement
from powerproof.verify.kernel.verdicts import FAILING, Finding, Trust, Verdict, weakest

STANDARD_AXIOMS = frozenset(
    {
        "Coq.Reals.ClassicalDedekindReals.sig_forall_dec",
        "Coq.Reals.ClassicalDedekindReals.sig_not_dec",
        "Coq.Logic.FunctionalExtensionality.functional_extensionality_dep",
        "Coq.Logic.Classical_Prop.classic",
        "Coq.Logic.ClassicalEpsilon.constructive_indefinite_description",
        "Coq.Logic.Epsilon.epsilon_statement",
        "Coq.Logic.IndefiniteDescription.constructive_indefinite_description",
    }
)
MACHINE_NUMBERS = ("Coq.Numbers.Cyclic.Int63.", "Coq.Floats.")
"""Coq's primitive integers and floats, with which the `interval` tactic computes."""
NO_COQ = {"absent": "Coq"}
INSTALL_COQ = "Install Coq (apt install coq libcoq-coquelicot libcoq-interval) and run this again"


def judge_theorem(theorem: CoqTheorem, evidence: Any) -> Finding:
    if evidence == NO_COQ:
        reason = f"the Coq proof of {theorem.name} was not checked. {INSTALL_COQ}"
        return Finding(Verdict.UNDECIDED, Trust.NONE, reason, needs_coq=True)
    match evidence:
        case {"holds": bool(holds), "instance": bool(instance), "axioms": list(axioms)} if all(
            isinstance(axiom, str) for axiom in axioms
        ):
            pass
        case _:
            raise Rejected("the evidence is not an answer from Coq")
    for axiom in axioms:
        if axiom not in STANDARD_AXIOMS and not axiom.startswith(MACHINE_NUMBERS):
            reason = f"the proof rests on what is admitted, or is not a standard axiom: {axiom}"
            return Finding(Verdict.ERROR, Trust.NONE, reason)
    if holds and not instance:
        reason = (
            "nothing shows that its hypotheses can be met, so it may be empty: add "
            f"`Theorem {theorem.name}_instance : has_instance {theorem.name}`"
        )
        return Finding(Verdict.UNDECIDED, Trust.NONE, reason)
    return Finding(Verdict.PROVED if holds else Verdict.REFUTED, Trust.COQ)


def judge_claim(
    statements: Mapping[str, Statement], findings: Mapping[str, Finding], *, argued: bool
) -> tuple[Finding, list[str]]:
    """The claim's finding, and the parts that it was taken from."""
    counted: dict[str, Finding] = {}
    for name, statement in statements.items():
        if isinstance(statement, CoqTheorem):
            checks = {n: findings[n] for n, s in statements.items() if s.serves == statement.name}
            restated = {n: checks[n] for n in checks if statements[n].restates}
            counted |= _cross_checked({name: findings[name]}, restated, checks)
        elif not statement.serves:
            counted[name] = findings[name]
    if not counted:
        raise Rejected("it has no statement")
    overall = weakest(counted.values())
    if argued and overall.verdict not in (Verdict.UNDECIDED, Verdict.ERROR):
        verdict = Verdict.CONTRADICTED if overall.verdict in FAILING else Verdict.SUPPORTED
        overall = replace(overall, verdict=verdict, trust=Trust.ARGUED)
    return overall, list(counted)


def _cross_checked(
    theorem: dict[str, Finding], restated: dict[str, Finding], checks: dict[str, Finding]
) -> dict[str, Finding]:
    """The findings that stand for one theorem."""
    against = {name: found for name, found in checks.items() if found.verdict in FAILING}
    answer = weakest(theorem.values())
    if answer.needs_coq:
        cases = {name: found.as_special_case() for name, found in checks.items()}
        return against or restated or cases or theorem
    if answer.verdict is Verdict.PROVED and against:
        return {
            name: replace(found, verdict=Verdict.CONTRADICTED) for name, found in against.items()
        }
    proved_again = restated and weakest(restated.values()).verdict is Verdict.PROVED
    if answer.verdict is Verdict.REFUTED and proved_again:
        reason = "Coq refutes what the kernel proves, so the two statements are not the same"
        return dict.fromkeys(theorem, Finding(Verdict.ERROR, Trust.NONE, reason))
    return theorem
