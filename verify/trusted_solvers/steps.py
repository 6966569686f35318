"""Running a proof's z3 and sympy steps, which the kernel cannot check by itself."""

from powerproof.verify.kernel.goals import Goal

RLIMITS = (30_000, 300_000, 3_000_000, 30_000_000)
"""z3's allowances, tried in turn. The search may have given it any of them."""


def confirms(solver: str, goal: Goal) -> bool:
    if solver == "sympy":
        from powerproof.verify.trusted_solvers.identities import simplifies_to_zero

        return simplifies_to_zero(goal.gap, goal.box)

    from powerproof.verify.trusted_solvers import smt

    answers = (smt.ask(goal.formula, goal.box, rlimit) for rlimit in RLIMITS)
    return next((answer.proved for answer in answers if answer.proved or answer.model), False)
