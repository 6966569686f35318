"""Running Coq on theorems: `building` compiles their files, and `querying` asks about them.

The answers are evidence for `kernel/theorems.py`, and are kept by the content of the sources.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

from powerproof.atomic import write_text
from powerproof.progress import progress
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.statements import CoqTheorem
from powerproof.verify.kernel.theorems import NO_COQ
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.trusted_solvers.coq import building, querying, store
from powerproof.verify.trusted_solvers.coq.building import CoqError

Question: TypeAlias = tuple[Path, str]
"""A file, and the name of a statement that it settles."""


def installed() -> bool:
    return all(map(shutil.which, ("coqc", "coqdep", "coqtop")))


def version() -> dict[str, str]:
    return {"coq": building.toolchain().split()[0]} if installed() else {}


def known_answer(question: Question) -> Evidence | None:
    """The answer, if no proof need be checked to give it."""
    if not installed():
        return NO_COQ
    try:
        kept = store.get(_key(question))
    except CoqError as error:
        return {"error": str(error)}
    return json.loads(kept) if kept else None


def answers(questions: Iterable[Question], jobs: int = 1) -> dict[Question, Evidence]:
    known = {question: known_answer(question) for question in questions}
    if new := [question for question, answer in known.items() if answer is None]:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as threads:
            failures = building.build({file for file, _ in new}, Path(scratch), jobs)

            def ask(question: Question) -> Evidence:
                file, name = question
                try:
                    if file in failures:
                        raise failures[file]
                    answer = querying.examine(file, name, building.tree_of(file, Path(scratch)))
                except CoqError as error:
                    return {"error": str(error)}
                answer["sources"] = building.own_sources(file)
                store.put(_key(question), json.dumps(answer).encode())
                return answer

            with progress("Asking Coq", len(new)) as advance:
                for question, answer in zip(new, threads.map(ask, new), strict=True):
                    known[question] = answer
                    advance(1)
    return {question: answer for question, answer in known.items() if answer}


def unpacked(theorem: CoqTheorem, answer: Evidence, scratch: Path) -> Path:
    """The theorem's file, written out with its neighbours from the copies that an answer holds."""
    folder = (scratch / store.key(answer["sources"])).resolve()
    if theorem.file.name not in answer["sources"]:
        raise Rejected("its certificate holds no copy of its Coq proof")
    for name, text in answer["sources"].items():
        if not (path := (folder / name).resolve()).is_relative_to(folder) or path.suffix != ".v":
            raise Rejected("its certificate names a Coq file outside its own folder")
        write_text(path, text)
    return folder / theorem.file.name


def _key(question: Question) -> str:
    file, name = question
    sources = [
        (building.module_of(each, file), each.read_bytes()) for each in building.closure(file)
    ]
    asked_by = Path(querying.__file__).read_bytes(), querying.INSTANCES.read_bytes()
    return store.key(building.toolchain(), asked_by, sources, name)
