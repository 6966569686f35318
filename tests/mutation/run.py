"""Mutation testing of the kernel and the rate formulas: `tox -e mutation [-- FILE...]`.

Each mutant is one small change to the syntax tree, tested in a forked process; no file is touched.
A mutant that passes the tests fails the run, unless equivalent.toml says why it is harmless.
"""

import ast
import copy
import importlib.machinery
import multiprocessing
import os
import resource
import signal
import sys
import tomllib
from pathlib import Path

# Loaded before forking, so that no mutant pays for them.
import flint  # noqa: F401
import hypothesis.strategies  # noqa: F401
import pytest
import scipy.stats  # noqa: F401
import sympy  # noqa: F401

ROOT = Path(__file__).parents[2]
KERNEL = "tests/verify/kernel"
TESTS = {
    "verify/kernel/intervals.py": [f"{KERNEL}/test_intervals.py", f"{KERNEL}/test_truth.py"],
    "verify/kernel/algebra.py": [f"{KERNEL}/test_algebra.py"],
    "verify/kernel/truth.py": [f"{KERNEL}/test_truth.py"],
    "verify/kernel/rules.py": [f"{KERNEL}/test_rules.py"],
    "verify/kernel/sites.py": [f"{KERNEL}/test_sites.py", f"{KERNEL}/test_verdicts.py"],
    "verify/kernel/coverage.py": [f"{KERNEL}/test_coverage.py"],
    "verify/kernel/verdicts.py": [f"{KERNEL}/test_verdicts.py"],
    "verify/kernel/calculus.py": ["tests/verify/test_calculus.py"],
    "numerics/formulas.py": ["tests/numerics/test_rates.py", "tests/numerics/test_formulas.py"],
    "numerics/rates.py": ["tests/numerics/test_rates.py"],
}
CPU_SECONDS, MEMORY_BYTES = 20, 2 * 10**9
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.BitAnd: ast.BitOr,
}
COMPARISONS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
PAIRS = [("min", "max"), ("any", "all"), ("low", "high"), ("BELOW", "ABOVE"), ("top", "bottom")]
OPPOSITES = {a: b for pair in PAIRS for a, b in (pair, pair[::-1])}


def variants(node):
    """Changed copies of one node."""

    def changed(**fields):
        return type(node)(**{name: getattr(node, name) for name in node._fields} | fields)

    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OPERATORS:
            yield changed(op=OPERATORS[type(node.op)]())
        case ast.Compare():
            for index, op in enumerate(node.ops):
                ops = [*node.ops[:index], COMPARISONS[type(op)](), *node.ops[index + 1 :]]
                yield changed(ops=ops)
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if value <= 2:
            yield ast.Constant(value + 1)
        case ast.Name(ctx=ast.Load()) if node.id in OPPOSITES:
            yield changed(id=OPPOSITES[node.id])
        case ast.Attribute() if node.attr in OPPOSITES:
            yield changed(attr=OPPOSITES[node.attr])
        case ast.Raise():
            yield ast.Pass()
        case ast.Return(value=ast.List(elts=premises)):
            for index in range(len(premises)):
                kept = premises[:index] + premises[index + 1 :]
                yield ast.Return(ast.List(kept, ast.Load()))


def mutants(path):
    """Each mutant's name, and its module's source."""
    tree = ast.parse((ROOT / path).read_text())
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        seen = []
        for node in (inner for statement in function.body for inner in ast.walk(statement)):
            for variant in variants(node):
                change = f"{ast.unparse(node)[:70]} -> {ast.unparse(variant)[:70]}"
                seen.append(change)
                name = f"{Path(path).stem}.{function.name}: {change} #{seen.count(change)}"
                # The memo makes the copy take the variant in the node's place.
                yield name, ast.unparse(copy.deepcopy(tree, {id(node): variant}))


def passes(job):
    path, name, source = job
    if child := os.fork():
        return name, os.waitpid(child, 0)[1] == 0
    loader = importlib.machinery.SourceFileLoader
    original = loader.get_code

    def get_code(self, module):
        if Path(self.path).resolve() == (ROOT / path).resolve():
            return compile(source, self.path, "exec")
        return original(self, module)

    loader.get_code = get_code
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os._exit(pytest.main(["-x", "--tb=no", "-p", "no:cacheprovider", *TESTS[path]]))


def main(paths):
    os.chdir(ROOT)
    equivalent = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())
    excused = {name for group in equivalent["group"] for name in group["mutants"]}
    for path in paths:
        if not passes((path, "", (ROOT / path).read_text()))[1]:
            sys.exit(f"the tests of {path} fail without any mutation")
    jobs = [(path, *mutant) for path in paths for mutant in mutants(path)]
    survivors = []
    with multiprocessing.get_context("fork").Pool() as pool:
        for name, survived in pool.imap(passes, jobs):
            survivors += [name] * survived
            if survived and name not in excused:
                print(f"SURVIVED {name}", flush=True)
    unexplained = set(survivors) - excused
    print(f"{len(jobs)} mutants, {len(survivors)} survived, {len(unexplained)} unexplained")
    sys.exit(bool(unexplained))


if __name__ == "__main__":
    main(sys.argv[1:] or list(TESTS))
