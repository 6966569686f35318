"""Running a file's tests on its mutants, each in a forked process. No file is touched.

The tests are collected once, and run once to see which lines each reaches. A mutant's function is
then swapped in, and only the tests that reach the change are run. Code that also runs during import
or collection cannot be swapped in later, so for its mutants all is loaded and any test may run.
"""

import ast
import gc
import importlib.machinery
import os
import pickle
import resource
import signal
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path
from types import CodeType, FunctionType, SimpleNamespace
from typing import NamedTuple

import pytest

KILLED, TOO_SLOW, SURVIVED = "killed", "too slow", "survived"
MEMORY_BYTES = 3 * 10**9
LOADING_SECONDS = 20
OPTIONS = ["-s", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-p", "no:logging"]


class Reach(NamedTuple):
    """What one test does without any mutation."""

    name: str
    lines: set[int]
    seconds: float


class Failure(NamedTuple):
    test: int


def try_all(path: Path, tests, mutants, record):
    """Call `record(mutant, outcome)` for each mutant, perhaps in another process."""
    with tempfile.TemporaryDirectory() as scratch:
        arguments = [*OPTIONS, f"--basetemp={scratch}/tests", *tests]
        survey = _forked(_survey, path, arguments)
        if survey == KILLED or isinstance(survey, Failure):
            raise RuntimeError(f"without any mutation, pytest fails on {' '.join(tests)}")
        loaded, reaches = survey
        anew = [mutant for mutant in mutants if not _can_swap(mutant, loaded, reaches)]

        def try_each(chosen, trial, *args):
            """The tests that killed the latest mutants go first, and then the fastest."""
            order = sorted(range(len(reaches)), key=lambda n: reaches[n].seconds)
            checked = set()
            for mutant in chosen:
                outcome = _forked(trial, mutant, {n: reaches[n] for n in order}, *args)
                if isinstance(outcome, Failure):
                    if outcome.test not in checked:
                        _require_innocent(outcome.test, trial, mutant, reaches, args)
                        checked.add(outcome.test)
                    order.sort(key=outcome.test.__ne__)
                record(mutant, KILLED if isinstance(outcome, Failure) else outcome)
            return True

        def swap_each(items):
            functions = [f for f in gc.get_objects() if type(f) is FunctionType]
            ours = [f for f in functions if _is(f.__code__.co_filename, path)]
            gc.freeze()
            return try_each([m for m in mutants if m not in anew], _swapped, ours, items)

        if _forked(_with_tests, arguments, swap_each) is not True:
            raise RuntimeError(f"the process that tests {path} was lost")
        try_each(anew, _loaded_anew, path, arguments)


def _can_swap(mutant, loaded, reaches):
    function = mutant.function
    if not function or "super()" in ast.unparse(mutant.node):  # Its closure could change.
        return False
    # Python does not trace an audit hook, so a line that seems unreached may not be.
    reached = any(not reach.lines.isdisjoint(mutant.lines) for reach in reaches)
    return reached and loaded.isdisjoint(range(function.body[0].lineno, function.end_lineno + 1))


def _require_innocent(test, trial, mutant, reaches, args):
    """A test that fails by itself would seem to kill every mutant."""
    unchanged = replace(mutant, variant=mutant.node)
    if _forked(trial, unchanged, {test: reaches[test]}, *args) != SURVIVED:
        raise RuntimeError(f"{reaches[test].name} fails when run alone, without any mutation")


def _survey(path, arguments):
    """The lines of the file that loading reaches, and what each test reaches."""
    lines, ours = set(), {}

    def trace(frame, event, _):
        filename = frame.f_code.co_filename
        if filename not in ours:
            ours[filename] = _is(filename, path)
        if event == "line":
            lines.add(frame.f_lineno)
        return trace if ours[filename] else None

    def run_each(items):
        loaded, reaches = set(lines), []
        for item in items:
            lines.clear()
            start = time.process_time()
            _run(item)
            reaches.append(Reach(item.nodeid, set(lines), time.process_time() - start))
        return loaded, reaches

    sys.settrace(trace)
    return _with_tests(arguments, run_each)


def _swapped(mutant, reaches, functions, items):
    first = min(node.lineno for node in (mutant.function, *mutant.function.decorator_list))
    place = mutant.function.name, first
    (function,) = (f for f in functions if _place(f.__code__) == place)
    module = mutant.compiled(function.__code__.co_filename)
    (code,) = (code for code in _codes(module) if _place(code) == place)
    function.__code__ = code
    reaching = [n for n in reaches if not reaches[n].lines.isdisjoint(mutant.lines)]
    return _run_in_turn(items, reaches, reaching)


def _loaded_anew(mutant, reaches, path, arguments):
    loader = importlib.machinery.SourceFileLoader
    original = loader.get_code
    loader.get_code = lambda self, name: (
        mutant.compiled(self.path) if _is(self.path, path) else original(self, name)
    )
    order = sorted(reaches, key=lambda n: reaches[n].lines.isdisjoint(mutant.lines))
    _limit(LOADING_SECONDS)
    return _with_tests(arguments, lambda items: _run_in_turn(items, reaches, order))


def _run_in_turn(items, reaches, order):
    for index in order:
        _limit(2 + 5 * reaches[index].seconds)
        _run(items[index])
    return SURVIVED


def _run(item):
    # With the session as the next item, fixtures of that scope are kept.
    item.ihook.pytest_runtest_protocol(item=item, nextitem=item.session)


def _limit(cpu_seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


def _with_tests(arguments, action):
    """Collect the tests, and answer with `action(tests)`, or else with the first failure."""

    def pytest_runtestloop(session):
        try:
            _answer(KILLED if session.testsfailed else action(session.items))
        except Exception:
            _crash()

    def pytest_runtest_makereport(item, call):
        if call.excinfo:
            _answer(Failure(item.session.items.index(item)))

    hooks = {hook.__name__: hook for hook in (pytest_runtestloop, pytest_runtest_makereport)}
    pytest.main(arguments, plugins=[type("Hooks", (), hooks)])
    return KILLED


_child = SimpleNamespace(pipe=None, errors=os.fdopen(os.dup(2), "w"))


def _forked(function, *args):
    """The function's result, from a silent child process."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            answer = pipe.read()
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code > 0:
            raise RuntimeError("the mutation runner failed, as shown above")
        return pickle.loads(answer) if answer else TOO_SLOW if code == -signal.SIGPROF else KILLED
    _child.pipe = writing
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        _answer(function(*args))
    finally:
        _crash()


def _answer(result):
    """End this child at once: reports and tear-down would cost more than most tests."""
    with os.fdopen(_child.pipe, "wb") as pipe:
        pickle.dump(result, pipe)
    os._exit(0)


def _crash():
    """A fault of the runner must not count as a killed mutant."""
    traceback.print_exc(file=_child.errors)
    _child.errors.flush()
    os._exit(1)


def _is(filename, path):
    return filename.endswith(path.name) and Path(filename).resolve() == path


def _place(code):
    return code.co_name, code.co_firstlineno


def _codes(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
