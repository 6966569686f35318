"""Running the methods on a claim and its planted faults, and recording what they find."""

import json
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import powerproof
from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.carrying import write_statement
from powerproof.verify.kernel.certificates import FORMAT, Certificate
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.statements import CoqTheorem, ForAll, Statement
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.run.remedies import with_remedy
from powerproof.verify.trusted_solvers import coq
from powerproof.verify.trusted_solvers.steps import confirms

AskCoq = Callable[[list[coq.Question]], Mapping[coq.Question, Evidence]]


def certify(claim: Claim, run: Run, ask_coq: AskCoq = coq.answers) -> Certificate:
    answers: dict[coq.Question, Evidence] = {}

    def examine(statement: Statement, *, refute_only: bool = False) -> Evidence:
        from powerproof.verify.methods import gather

        if isinstance(statement, CoqTheorem):
            question = statement.file, statement.name
            return answers.get(question) or ask_coq([question])[question]
        return _guarded(lambda: gather(statement, run.seed, refute_only=refute_only))

    def hunt(fault: str, sound: list[Evidence]) -> Evidence:
        """Evidence against one part of the faulty claim. What it leaves alone is tried last."""
        faulty, reason = claim.statements(run, fault), "no counterexample was found"
        written = {name: write_statement(part) for name, part in faulty.items()}
        for name in sorted(faulty, key=lambda name: written[name] in sound):
            if written[name] in sound and isinstance(faulty[name], ForAll | CoqTheorem):
                continue
            evidence = examine(faulty[name], refute_only=True)
            if judge(faulty[name], evidence, confirms).catches_fault:
                return {"part": name, "statement": written[name], "evidence": evidence}
            reason = evidence.get("error", reason)
        return {"undecided": reason}

    def everything() -> Evidence:
        claim.expected(run)
        stated = claim.statements(run)
        theorems = (part for part in stated.values() if isinstance(part, CoqTheorem))
        answers.update(ask_coq([(theorem.file, theorem.name) for theorem in theorems]))
        parts = {
            name: {"statement": write_statement(part), "evidence": examine(part)}
            for name, part in stated.items()
        }
        sound = [part["statement"] for part in parts.values()]
        faults = {name: _guarded(partial(hunt, name, sound)) for name in claim.faults}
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
    return with_remedy(error, frames[-1] if frames else None) + place


def _guarded(step: Callable[[], Evidence]) -> Evidence:
    try:
        return step()
    except MemoryError:
        return {"undecided": "it ran out of memory"}
    except (Exception, SystemExit) as error:
        return {"error": explain(error)}
