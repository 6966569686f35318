"""Checking many claims in parallel, and assembling the report's data."""

import platform
import shlex
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from urllib.parse import quote

from threadpoolctl import threadpool_limits

from powerproof.errors import InputError
from powerproof.pool import Limits, Lost, Pool
from powerproof.progress import progress
from powerproof.verify import catalogue
from powerproof.verify.declaring import Claim, Run
from powerproof.verify.exhibits import as_json
from powerproof.verify.kernel.certificates import FORMAT, Certificate, judge_certificate
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.verdicts import HOLDING, Evidence
from powerproof.verify.report.records import Record, Report, declared, outcome, with_conditions
from powerproof.verify.run.certify import AskCoq, certify, explain, failed
from powerproof.verify.trusted_solvers import coq
from powerproof.verify.trusted_solvers.steps import confirms

LIBRARIES = (
    *("powerproof", "python-flint", "z3-solver", "sympy", "hypothesis"),
    *("numpy", "scipy", "numba", "cvxpy", "torch"),
)


@dataclass(frozen=True)
class Checked:
    record: Record
    certificate: Certificate


class _NeedsCoq(BaseException):
    """A worker has met theorems that are not checked yet. Its parent checks each proof once."""


def check_one(claim: Claim, run: Run, ask_coq: AskCoq = coq.answers) -> Checked:
    started = time.perf_counter()
    certificate = certify(claim, run, ask_coq)
    try:
        record = _record(claim, run, certificate)
    except Rejected as rejection:
        return _lost(claim, run, {"error": f"no certificate can hold it, as {rejection}"})
    try:
        record["exhibits"] = as_json(list(claim.exhibits(run))) if claim.exhibits else []
    except Exception as error:
        return _lost(claim, run, {"error": f"its exhibits failed: {explain(error)}"})
    return Checked(record | {"seconds": round(time.perf_counter() - started, 2)}, certificate)


def check_all(
    targets: Sequence[str], run: Run, limits: Limits
) -> tuple[Report, dict[str, Certificate]]:
    claims = {claim.id: claim for claim in catalogue.select(targets)}
    results = _prepare(list(claims.values()), run)
    answers: dict[coq.Question, Evidence] = {}
    with closing(Pool(run.jobs, limits)) as pool:
        # Experiments, which take the run's settings, tend to be the longest.
        order = sorted(claims, key=lambda name: not claims[name].takes_run)
        while waiting := [name for name in order if name not in results]:
            questions: list[coq.Question] = []
            with progress("Checking claims", len(waiting)) as advance:
                for name, result in pool.run(partial(_work, targets, run, answers), waiting):
                    if isinstance(result, Lost):
                        evidence = {"error" if result.crashed else "undecided": result.reason}
                        results[name] = _lost(claims[name], run, evidence)
                    elif isinstance(result, Checked):
                        results[name] = result
                    else:
                        questions += result
                    advance(1)
            answers |= coq.answers(questions, run.jobs)

    alone = catalogue.rerun_targets(targets, list(claims.values()))
    records = [
        results[name].record
        | {"command": _command(alone[name], run), "certificate": certificate_path(name)}
        for name in claims
    ]
    report = {
        "format": FORMAT,
        "claims": with_conditions(records),
        "built_in_targets": catalogue.built_in_among(targets),
        "seed": run.seed,
        "full": run.full,
        "max_steps": run.max_steps,
        "versions": {"python": platform.python_version()}
        | {n: version(n) for n in LIBRARIES}
        | coq.version(),
        **catalogue.described(targets, list(claims.values())),
    }
    return report, {name: results[name].certificate for name in claims}


def certificate_path(claim_id: str) -> str:
    return f"certificates/{quote(claim_id, safe='')}.json"


def _work(
    targets: Sequence[str], run: Run, answers: Mapping[coq.Question, Evidence], name: str
) -> Checked | list[coq.Question]:
    def ask_coq(questions: list[coq.Question]) -> dict[coq.Question, Evidence]:
        known = {q: answer for q in questions if (answer := answers.get(q) or coq.known_answer(q))}
        if known.keys() < set(questions):
            raise _NeedsCoq(*questions)
        return known

    claim = _selected(*targets)[name]
    # The claims already fill the cores, and sums must not depend on the number of threads.
    with threadpool_limits(1):
        try:
            return check_one(claim, run, ask_coq)
        except _NeedsCoq as needed:
            return list(needed.args)


@cache
def _selected(*targets: str) -> dict[str, Claim]:
    """For a worker, which would otherwise walk the catalogue again for every claim."""
    return {claim.id: claim for claim in catalogue.select(targets)}


def _record(claim: Claim, run: Run, certificate: Certificate) -> Record:
    try:
        expected = claim.expected(run)
    except Exception:  # The certificate already records it as the claim's error.
        expected = list(HOLDING)
    judgement = judge_certificate(certificate, confirms, argued=bool(claim.argument))
    return declared(claim) | outcome(judgement, [str(verdict) for verdict in expected])


def _prepare(claims: list[Claim], run: Run) -> dict[str, Checked]:
    """Run each distinct `prepare` once. Returns the claims whose preparation failed."""
    steps: dict[Callable[[Run], object], list[Claim]] = {}
    for claim in claims:
        if claim.prepare:
            steps.setdefault(claim.prepare, []).append(claim)
    lost: dict[str, Checked] = {}
    for step, waiting in steps.items():
        try:
            with redirect_stdout(sys.stderr):
                step(run)
        except InputError:
            raise
        except Exception as error:
            lost |= {claim.id: _lost(claim, run, {"error": explain(error)}) for claim in waiting}
    return lost


def _lost(claim: Claim, run: Run, evidence: dict[str, str]) -> Checked:
    certificate = failed(claim, evidence)
    return Checked(
        _record(claim, run, certificate) | {"exhibits": [], "seconds": None}, certificate
    )


def _command(target: str, run: Run) -> str:
    options = ["--full"] * run.full + ["--seed", str(run.seed)] * (run.seed != 0)
    options += ["--max-steps", str(run.max_steps)] * (run.max_steps is not None)
    return shlex.join(["powerproof", "check", target, *options])
