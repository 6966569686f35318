"""Re-checking a saved report against the claims' own statements, with the kernel alone.

Nothing read from the report is run or imported: it only names claims that are already known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from powerproof.errors import InputError
from powerproof.progress import progress
from powerproof.verify import catalogue
from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.verdicts import Trust
from powerproof.verify.run.certify import explain
from powerproof.verify.run.loading import load_report, read_json
from powerproof.verify.run.records import Record, assess, with_conditions
from powerproof.verify.run.runner import certificate_path


@dataclass
class Replay:
    replayed: list[str] = field(default_factory=list)
    """Claims whose whole evidence the kernel re-checked."""
    not_replayed: dict[str, str] = field(default_factory=dict)
    """Claims whose verdict follows from their evidence, with the kinds taken on trust."""
    rejected: dict[str, str] = field(default_factory=dict)


def replay(folder: Path, files: Sequence[str] = ()) -> Replay:
    report = load_report(folder)
    run = Run(report["seed"], report["full"], max_steps=report["max_steps"])
    saved = {record["id"]: record for record in report["claims"]}
    certified = sorted(unquote(path.stem) for path in folder.glob("certificates/*.json"))
    known = _known(files, {name.partition(".")[0] for name in (*saved, *certified)})
    outcome, derived = Replay(), []
    if len(saved) < len(report["claims"]):
        outcome.rejected["report.json"] = "it lists a claim twice"
    for name in certified:
        if name in known and name not in saved:
            outcome.rejected[name] = "it has a certificate, but the report leaves it out"
    with progress("Replaying", len(saved)) as advance:
        for name in saved:
            try:
                derived.append(_derive(known, name, run, folder))
            except (Rejected, InputError) as rejection:
                outcome.rejected[name] = str(rejection)
            except Exception as error:
                outcome.rejected[name] = f"the claim cannot be stated: {explain(error)}"
            advance(1)

    for record in with_conditions(derived):
        name = record["id"]
        if outcome.rejected.keys() & {claim.id for claim in known[name].with_dependencies()}:
            del record["conditional_on"]
        if differing := [key for key in record if record[key] != saved[name].get(key)]:
            key = "verdict" if "verdict" in differing else differing[0]
            outcome.rejected[name] = (
                f"the report's {key} is not what the claim and its evidence give"
                + (f" ({record['verdict']})" if key == "verdict" else "")
            )
        elif trusted := _taken_on_trust(record):
            outcome.not_replayed[name] = ", ".join(trusted)
        else:
            outcome.replayed.append(name)
    return outcome


def _known(files: Sequence[str], prefixes: set[str]) -> dict[str, Claim]:
    sections = [section.name for section in catalogue.sections() if section.name in prefixes]
    groups = [catalogue.select(targets) for targets in (sections, files) if targets]
    return {claim.id: claim for group in groups for claim in group}


def _derive(known: dict[str, Claim], name: str, run: Run, folder: Path) -> Record:
    if name not in known:
        raise Rejected("no such claim is known; if it is yours, give its file with --claims")
    path = folder / certificate_path(name)
    if not path.is_file():
        raise Rejected("its certificate is missing")
    record = assess(known[name], run, read_json(path))
    if record["rejected"]:
        raise Rejected(record["summary"].removeprefix("Certificate rejected: "))
    return record


def _taken_on_trust(record: Record) -> list[str]:
    def leaves(part: dict[str, Any]) -> list[dict[str, Any]]:
        return part.get("conditions") or [part]

    trusts = {leaf["trust"] for part in record["parts"] or [record] for leaf in leaves(part)}
    words = {Trust.SOLVER: "solver-trusted", Trust.SAMPLED: "sampled", Trust.NONE: "no evidence"}
    return [word for trust, word in words.items() if trust in trusts]
