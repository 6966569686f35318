"""Running the methods on a claim and its planted faults, and recording what they find."""

import json
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import powerproof
from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import ForAll, Statement
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.trusted_solvers.steps import confirms

FORMAT = 1
Certificate: TypeAlias = dict[str, Any]


def certify(claim: Claim, run: Run) -> Certificate:
    def everything() -> Evidence:
        claim.expected(run)
        sound = claim.statements(run)
        parts = {name: _examined(claim, sound[name], run, refute_only=False) for name in sound}
        faults = {name: _guarded(partial(_hunt, claim, run, name, sound)) for name in claim.faults}
        return {"parts": parts, "faults": faults}

    content = _guarded(everything)
    if "parts" not in content:
        return failed(claim, content)
    certificate: Certificate = json.loads(
        json.dumps({"format": FORMAT, "claim": claim.id} | content)
    )
    return certificate


def failed(claim: Claim, evidence: Evidence) -> Certificate:
    """For a claim that gave no statement, or whose process was lost."""
    return {"format": FORMAT, "claim": claim.id, "failure": evidence}


def explain(error: BaseException) -> str:
    """One line: what went wrong, and the last place in the claim's own code."""
    engine = str(Path(powerproof.verify.__file__).parent)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((engine, "<")) and "site-packages" not in frame.filename
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    kind = "" if isinstance(error, StatementError) else f"{type(error).__name__}: "
    return f"{kind}{' '.join(str(error).split())[:500]}{place}"


def _guarded(step: Callable[[], Evidence]) -> Evidence:
    try:
        return step()
    except MemoryError:
        return {"undecided": "it ran out of memory"}
    except (Exception, SystemExit) as error:
        return {"error": explain(error)}


def _examined(claim: Claim, statement: Statement, run: Run, *, refute_only: bool) -> Evidence:
    from powerproof.verify.methods import gather

    with claim.floats_as_typed():
        evidence = _guarded(lambda: gather(statement, run.seed, refute_only=refute_only))
    return {"statement": statement.digest, "evidence": evidence}


def _hunt(claim: Claim, run: Run, fault: str, sound: dict[str, Statement]) -> Evidence:
    """Evidence against one part of the faulty claim. A formula that it leaves alone is skipped."""
    faulty, reason = claim.statements(run, fault), "no counterexample was found"
    changed = {n for n in faulty if n not in sound or faulty[n].digest != sound[n].digest}
    for name in sorted(faulty, key=lambda name: name not in changed):
        if name not in changed and isinstance(faulty[name], ForAll):
            continue
        examined = _examined(claim, faulty[name], run, refute_only=True)
        if judge(faulty[name], examined["evidence"], confirms).catches_fault:
            return {"part": name, **examined}
        reason = examined["evidence"].get("error", reason)
    return {"undecided": reason}
