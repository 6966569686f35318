"""Asking coqtop whether a compiled file settles a statement, and what that statement says.

The questions use full names, and are asked before anything of the file is imported, so that no
notation or shadowed name can change them. The statement is then printed without its notations.
"""

import re
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from powerproof.proofs import PROOFS
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.trusted_solvers.coq import building
from powerproof.verify.trusted_solvers.coq.building import OURS, THEIRS, CoqError

INSTANCES = PROOFS / "Library" / "Instances.v"
_QUALIFIED = re.compile(r"[^\W\d][\w']*(?:\.[^\W\d][\w']*)+")
_END = "end_of_the_answer"
_ANY_VALUES = (
    "ltac:(repeat first [exact Coq.Init.Logic.I | exact Coq.Init.Datatypes.O"
    " | exact Coq.Reals.Rdefinitions.R0 | intro | unshelve eexists])"
)
"""An instance of a statement that has no hypotheses."""
_HYPOTHESIS = """
Ltac is_own it := lazymatch it with ?f _ => is_own f {own} end.
Ltac reach deep := lazymatch goal with
  | |- forall _ : ?A, _ => lazymatch type of A with Prop => idtac | _ => intro; reach deep end
  | |- let _ := _ in _ => intro; reach deep
  | |- _ /\\ _ => constr_eq deep true; first [split; [reach deep|] | split; [|reach deep]]
  | |- ?it => constr_eq deep true; is_own it; red; reach deep
  end.
"""
"""`reach false` finds a leading hypothesis, and `reach true` one that is wrapped up too."""

Ask: TypeAlias = Callable[[str], str]
"""Runs commands, and returns what they print. One that fails prints nothing."""


def examine(file: Path, name: str, tree: Path) -> Evidence:
    module = building.module_of(file, file)
    modules = [building.module_of(each, file) for each in building.closure(file)]
    with _coqtop(tree) as ask:
        ask(f"Require Coq.Reals.Reals {module}.\n{INSTANCES.read_text('utf-8')}")
        ask("Set Printing Width 96. Set Printing Depth 100000. Set Printing Coercions.")
        statement, holds = _settle(ask, module, name)
        offered = [f"@{proof}" for proof in _own(ask, module, f"{name}_instance")] or [_ANY_VALUES]
        instance = holds and _accepts(ask, "the_instance", f"has_instance {statement}", offered[0])
        ask(f"Definition everything := (the_proof, {'the_instance' if instance else 'I'}).")
        axioms = _axioms(ask, "everything")

        names = _own_names_under(ask, statement)
        if holds and statement.startswith(f"{THEIRS}.") and _hides_hypotheses(ask, names):
            raise CoqError(
                f"the hypotheses of {name} are inside a conjunction or another definition, so it "
                "may be empty: write them at the front of the statement, or cite each part alone"
            )
        imports = " ".join(f"Import -(notations) {each}." for each in modules)
        ask(f"Import Coq.Reals.Reals. Open Scope R_scope. {imports}")
        stated, *definitions = _printed(ask, names)
    return {
        "holds": holds,
        "instance": instance,
        "axioms": axioms,
        "statement": stated,
        "definitions": definitions,
    }


def _settle(ask: Ask, module: str, name: str) -> tuple[str, bool]:
    """Define `the_proof`. Returns the statement's full name, and whether it holds or fails."""
    found = _own(ask, module, name)
    nearest = [each for each in found if each.startswith(f"{module}.")]
    nearest = nearest or [each for each in found if each.startswith(f"{THEIRS}.")] or found
    if len(nearest) > 1:
        raise CoqError(f"{name} could mean {' or '.join(nearest)}: rename one")
    for statement in nearest:
        ask(f"Definition stated : Prop := ltac:(let it := statement_of {statement} in exact it).")
        for proof, holds in ((name, True), (f"{name}_holds", True), (f"{name}_fails", False)):
            goal = "stated" if holds else "Coq.Init.Logic.not stated"
            if any(_accepts(ask, "the_proof", goal, f"@{p}") for p in _own(ask, module, proof)):
                return statement, holds
    raise CoqError(
        f"{module.rpartition('.')[2]}.v has no theorem {name}, no `{name}_holds : {name}` "
        f"and no `{name}_fails : ~ {name}`"
    )


def _own(ask: Ask, module: str, name: str) -> list[str]:
    """The full names in the loaded files that end in `name`, those of `module` first."""
    found = re.findall(
        rf"^Constant\s+((?:{OURS}|{THEIRS})\.\S+)", ask(f"Locate Term {name}."), re.M
    )
    return sorted(found, key=lambda full: not full.startswith(f"{module}."))


def _accepts(ask: Ask, name: str, goal: str, proof: str) -> bool:
    ask(f"Definition {name} : {goal} := {proof}.")
    return bool(ask(f"Check Top.{name}."))


def _hides_hypotheses(ask: Ask, names: Iterable[str]) -> bool:
    """Whether it has hypotheses, but none in the leading chain that `has_instance` sees."""
    own = "".join(f"| @{name} => idtac " for name in names if name.startswith(f"{THEIRS}."))
    ask(_HYPOTHESIS.format(own=own))
    # Without `idtac`, Coq would run `reach` as it passes the argument.
    search = "assert stated; [unfold stated; assert_fails (idtac; reach false); reach true|]"
    return not _accepts(ask, "none_hidden", "True", f"ltac:(assert_fails ({search}); exact I)")


def _axioms(ask: Ask, proof: str) -> list[str]:
    """Full names. A line that names no axiom, such as an unchecked fixpoint, is given whole."""
    heading, _, listed = ask(f"Print Assumptions {proof}.").partition("\n")
    if heading == "Closed under the global context":
        return []
    if heading != "Axioms:":
        raise CoqError(f"Coq did not list the proof's assumptions: {heading}")
    axioms = set()
    for entry in re.split(r"\n(?=\S)", listed):
        typed = re.match(r"(\S+)\s+:", entry)
        axioms.add(_about(ask, typed[1])[0] if typed else " ".join(entry.split()))
    return sorted(axioms)


def _about(ask: Ask, name: str) -> tuple[str, bool]:
    """The full name, or the given one if Coq knows no such thing, and whether it is opaque."""
    about = ask(f"About {name}.")
    full = re.search(r"^Expands to:\s+\w+\s+(\S+)", about, re.M)
    return full[1] if full else name, bool(re.search(r"\sis\s+opaque", about))


def _own_names_under(ask: Ask, statement: str) -> dict[str, bool]:
    """The statement, then all that it uses outside the installed libraries; and which are opaque.

    Before anything is imported, each of these is printed with a dot in it, and no variable is.
    """
    names, found = [statement], {}
    for name in names:
        full, opaque = _about(ask, name)
        if full.startswith((f"{OURS}.", f"{THEIRS}.")) and full not in found:
            found[full] = opaque
            used = dict.fromkeys(_QUALIFIED.findall(_print(ask, full, opaque)))
            names += [word for word in used if word not in names]
    return found


def _print(ask: Ask, name: str, opaque: bool) -> str:
    shown = ask(f"Check @{name}." if opaque else f"Print {name}.")
    return re.sub(r" +\n", "\n", shown.partition("\n\n")[0])


def _printed(ask: Ask, names: dict[str, bool]) -> list[str]:
    # A record's fields and constructor are shown by the record itself.
    fields = re.compile(r"[^=]*=\s+fun[^=]*=>\s+let\s+\([^()]*\)\s+:=\s+\S+\s+in\s+\S+\s+:")
    stated, *definitions = dict.fromkeys(_print(ask, *entry) for entry in names.items())
    return [stated, *(text for text in definitions if not fields.match(text))]


@contextmanager
def _coqtop(tree: Path) -> Iterator[Ask]:
    with subprocess.Popen(
        ["coqtop", "-q", "-quiet", "-w", "-all", *building.LOAD_PATH],
        cwd=tree,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
    ) as process:

        def ask(commands: str) -> str:
            assert process.stdin
            assert process.stdout
            with suppress(OSError):  # If it has died, the answer below ends early.
                process.stdin.write(f"{commands}\nLocate {_END}.\n")
                process.stdin.flush()
            lines: list[str] = []
            for line in process.stdout:
                if line.rstrip() == f"No object of basename {_END}":
                    return "".join(lines).strip()
                if not line.startswith("Fetching opaque proofs from disk"):
                    lines.append(line)
            raise CoqError("coqtop stopped before it answered")

        runaway = threading.Timer(building.SECONDS_PER_FILE, process.kill)
        runaway.start()
        try:
            yield ask
        finally:
            runaway.cancel()
            process.kill()
