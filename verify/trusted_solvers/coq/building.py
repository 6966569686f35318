"""Compiling Coq files in a scratch folder, so that nothing is written beside their sources.

Files under proofs/ are modules of `PowerProof`. Any other file is a module of `Claims`, and may
import its neighbours.
"""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from powerproof.guard import guard
from powerproof.progress import progress
from powerproof.proofs import PROOFS
from powerproof.verify.trusted_solvers.coq import store

SECONDS_PER_FILE = 900
OURS, THEIRS = "PowerProof", "Claims"
LOAD_PATH = ("-Q", OURS, OURS, "-R", THEIRS, THEIRS)
"""For a command that runs in a folder from `tree_of`."""


class CoqError(Exception):
    """Coq did not accept a file or a query. The message is one line for the user."""


def module_of(file: Path, main: Path) -> str:
    """The logical name of a file in the closure of `main`."""
    root, name = (PROOFS, OURS) if file.is_relative_to(PROOFS) else (main.parent, THEIRS)
    return ".".join([name, *file.relative_to(root).with_suffix("").parts])


def closure(main: Path) -> dict[Path, list[Path]]:
    """The file and all that it imports, each after its own imports and with a list of those."""
    graph: dict[Path, list[Path]] = {}
    pending = [main]
    for file in pending:
        if file not in graph:
            graph[file] = _imports(file, main.parent)
            pending += graph[file]
    try:
        return {file: graph[file] for file in TopologicalSorter(graph).static_order()}
    except CycleError:
        raise CoqError(f"the imports of {main.name} go round in a circle") from None


def own_sources(main: Path) -> dict[str, str]:
    """The text of the files that a certificate must carry, as they do not ship with powerproof."""
    return {
        file.relative_to(main.parent).as_posix(): file.read_text("utf-8", "replace")
        for file in closure(main)
        if not file.is_relative_to(PROOFS)
    }


def tree_of(main: Path, scratch: Path) -> Path:
    """The folder in which `build` leaves this file's compiled modules."""
    return scratch / ("ours" if main.is_relative_to(PROOFS) else store.key(main.parent)[:12])


def build(mains: Iterable[Path], scratch: Path, jobs: int = 1) -> dict[Path, CoqError]:
    """Compile the files and their imports. Returns the error of each that fails."""
    failures: dict[Path, CoqError] = {}
    trees: dict[Path, list[Path]] = {}
    for main in sorted(mains):
        trees.setdefault(tree_of(main, scratch), []).append(main)
    for tree, files in trees.items():
        for root in (OURS, THEIRS):
            (tree / root).mkdir(parents=True, exist_ok=True)
        graph = {file: needs for main in files for file, needs in closure(main).items()}
        failures |= _build_tree(tree, graph, files[0], jobs)
    return failures


@cache
def toolchain() -> str:
    """Coq's version, and the age of each library installed with it."""
    libraries = Path(_run(["coqc", "-where"]).strip()).glob("user-contrib/*")
    ages = sorted((library.name, library.stat().st_mtime) for library in libraries)
    return f"{_run(['coqc', '-print-version']).split()[0]} {store.key(ages)}"


def _build_tree(
    tree: Path, graph: dict[Path, list[Path]], main: Path, jobs: int
) -> dict[Path, CoqError]:
    def compile_one(file: Path) -> str:
        imported = [built[needed].result() for needed in graph[file]]
        return _compile(tree, module_of(file, main), file.read_bytes(), imported)

    built: dict[Path, Future[str]] = {}
    running: dict[Future[str], Path] = {}
    order = TopologicalSorter(graph)
    order.prepare()
    with ThreadPoolExecutor(jobs) as threads, progress("Compiling proofs", len(graph)) as advance:
        while order.is_active():
            for file in order.get_ready():
                built[file] = threads.submit(compile_one, file)
                running[built[file]] = file
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                order.done(running.pop(finished))
                advance(1)
    failures = {}
    for file, outcome in built.items():
        try:
            outcome.result()
        except CoqError as error:
            failures[file] = error
    return failures


def _compile(tree: Path, module: str, source: bytes, imported: list[str]) -> str:
    """Leave the module's .vo in the tree, and return its digest."""
    relative = Path(*module.split(".")).with_suffix(".v")
    compiled, key = (
        tree / relative.with_suffix(".vo"),
        store.key(toolchain(), module, source, imported),
    )
    compiled.parent.mkdir(parents=True, exist_ok=True)
    if kept := store.get(key):
        compiled.write_bytes(kept)
    else:
        (tree / relative).write_bytes(source)
        _run(["coqc", "-q", "-w", "-all", "-noglob", *LOAD_PATH, relative.as_posix()], tree)
        store.put(key, compiled.read_bytes())
    return hashlib.sha256(compiled.read_bytes()).hexdigest()


def _imports(file: Path, folder: Path) -> list[Path]:
    if file.is_relative_to(PROOFS):
        return _imports_in_library()[file]
    return _coqdep(["-R", str(folder), THEIRS, str(file)])[file]


@cache
def _imports_in_library() -> dict[Path, list[Path]]:
    return _coqdep(map(str, PROOFS.rglob("*.v")))


def _coqdep(arguments: Iterable[str]) -> dict[Path, list[Path]]:
    imports: dict[Path, list[Path]] = {}
    # Make's syntax: "A.vo ...: A.v B.vo C.vo", with spaces and a few more characters escaped.
    for rule in _run(["coqdep", "-Q", str(PROOFS), OURS, *arguments]).splitlines():
        words = re.findall(r"(?:\\ |\S)+", rule.partition(": ")[2])
        source, *needed = (Path(re.sub(r"\\([ #%:$])", r"\1", word)).resolve() for word in words)
        imports.setdefault(
            source, [path.with_suffix(".v") for path in needed if path.suffix == ".vo"]
        )
    return imports


def _run(command: Sequence[str], folder: Path | None = None) -> str:
    with (
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
        guard(process.pid) if folder else nullcontext(),  # Only compiling takes long.
    ):
        try:
            output, complaint = process.communicate(timeout=SECONDS_PER_FILE)
        except subprocess.TimeoutExpired:
            process.kill()
            raise CoqError(f"Coq was stopped after {SECONDS_PER_FILE} s on {command[-1]}") from None
    if process.returncode:
        raise CoqError(f"Coq does not accept the proof: {' '.join(complaint.split())[:500]}")
    return output
