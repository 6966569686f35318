"""Mutation testing of the kernel, the translation for z3, and the rate formulas.

A mutant that passes its file's tests fails the run, unless equivalent.toml says why it is harmless.
So does an entry there that names no surviving mutant.
"""

import argparse
import gc
import importlib
import multiprocessing
import os
import sys
import tomllib
from collections import Counter
from pathlib import Path

from hypothesis import Phase, settings
from mutants import mutants
from trials import SURVIVED, try_all

ROOT = Path(__file__).resolve().parents[2]
OUTCOMES = ROOT / ".mutation_cache/outcomes.txt"
KERNEL = sorted(path for path in (ROOT / "verify/kernel").rglob("*.py") if path.stem != "__init__")
OTHERS = ["verify/trusted_solvers/smt.py", "numerics/formulas.py", "numerics/rates.py"]
FILES = [*KERNEL, *(ROOT / name for name in OTHERS)]
TESTS = {
    "calculus": ["calculus", "operators"],
    "certificates": ["theorems"],
    "formulas": ["rates", "formulas"],
    "integrals": ["steps"],
    "intervals": ["intervals", "truth"],
    "judgement": ["verdicts"],
    "laws": ["steps", "quadrature"],
    "rerun": ["rerun", "floats"],
    "sampled": ["verdicts"],
    "sites": ["sites", "verdicts"],
    "universal": ["verdicts", "coverage", "sites"],
    "verdicts": ["verdicts", "theorems"],
}
"""The test files of each module, where they are not just the one with the module's own name."""
LIBRARIES = ["flint", "hypothesis.strategies", "mpmath", "scipy.stats", "sympy", "z3"]
"""Loaded before forking, so that no mutant pays for them."""


def tests_of(path):
    folder = ROOT / "tests" / path.relative_to(ROOT).parts[0]
    for name in TESTS.get(path.stem, [path.stem]):
        found = [*folder.glob(f"test_{name}.py"), *folder.glob(f"kernel/**/test_{name}.py")]
        if not found:
            raise FileNotFoundError(f"{path.name} has no tests: write test_{name}.py in {folder}")
        yield from map(str, found)


def remembered():
    """The last outcome of each mutant, by its key."""
    return dict(line.split(" ", 1) for line in OUTCOMES.read_text().splitlines())


def record(mutant, outcome):
    with OUTCOMES.open("a") as file:
        print(mutant.key, outcome, file=file)


def excused():
    text = Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8")
    return {name for group in tomllib.loads(text)["group"] for name in group["mutants"]}


def outcomes_of(job):
    path, resume = job
    found, harmless = list(mutants(path)), excused()
    known = remembered() if resume else {}
    pending = [
        mutant
        for mutant in found
        if mutant.key not in known
        or (known[mutant.key] == SURVIVED and mutant.name not in harmless)
    ]
    if pending:
        if path.is_relative_to(ROOT / "numerics"):
            importlib.import_module("torch")
        gc.freeze()
        try_all(path, list(tests_of(path)), pending, record)
    known = remembered()
    return path, {mutant.name: known[mutant.key] for mutant in found}


def prepare():
    os.chdir(ROOT)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    OUTCOMES.parent.mkdir(exist_ok=True)
    OUTCOMES.touch()
    for library in LIBRARIES:
        importlib.import_module(library)
    # The tests' own profile inherits this. A failure need not be shrunk or explained.
    settings.register_profile("mutation", phases=[Phase.explicit, Phase.generate])
    settings.load_profile("mutation")


def summary(outcomes):
    counts = Counter(outcomes.values())
    return ", ".join([f"{len(outcomes)} mutants", *(f"{counts[k]} {k}" for k in sorted(counts))])


def main():
    parser = argparse.ArgumentParser(prog="tox -e mutation --", description=__doc__)
    parser.add_argument("files", nargs="*", type=lambda name: ROOT / name, default=FILES)
    parser.add_argument("--jobs", type=int, help="files to test at once (default: one per core)")
    parser.add_argument(
        "--resume",
        action="store_true",
        help="try only unexplained survivors, and mutants of functions that are new or edited",
    )
    options = parser.parse_args()
    prepare()
    outcomes, harmless = {}, excused()
    jobs = [(path, options.resume) for path in options.files]
    with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
        for path, found in pool.imap_unordered(outcomes_of, jobs):
            outcomes |= found
            print(f"{path.relative_to(ROOT)}: {summary(found)}")
            for name in found:
                if found[name] == SURVIVED and name not in harmless:
                    print(f"  SURVIVED {name}")
            sys.stdout.flush()
        pool.close()
        pool.join()
    survivors = {name for name, outcome in outcomes.items() if outcome == SURVIVED}
    skipped = tuple(f"{path.stem}{mark}" for path in {*FILES} - {*options.files} for mark in ".:")
    stale = sorted(name for name in harmless - survivors if not name.startswith(skipped))
    for name in stale:
        print(f"STALE {name}")
    unexplained = survivors - harmless
    print(f"{summary(outcomes)}; {len(unexplained)} unexplained, {len(stale)} stale")
    sys.exit(bool(unexplained or stale))


if __name__ == "__main__":
    main()
