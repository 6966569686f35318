import importlib
import sys

import pytest

from powerproof.numerics.jobs import fingerprint as fingerprints

PACKAGE = {
    "__init__.py": "",
    "__init__.pyi": "from .deep import lazy as lazy\n",
    "main.py": '''
"""Docstring."""
import numpy as np
import toy.whole as whole
from toy import helpers, lazy
from toy.helpers import Shape as Form

LIMIT = 10
TABLE = {}
TABLE["entry"] = 11
np.seterr(all="warn")

def job():
    """Docstring."""
    from toy.deep import local
    return LIMIT, TABLE, helpers.used(), lazy(), local(), Form(), vars(whole)  # comment

def unrelated():
    return 90
''',
    "helpers.py": """
from functools import singledispatch

@singledispatch
def used(x=12):
    return used(x)

@used.register
def _(x: int):
    return 13

class Shape:
    sides: int = 14

def unused():
    return 91
""",
    "deep.py": "def lazy(): return 15\ndef local(): return 16\ndef other(): return 92\n",
    "whole.py": "ANY = 17\n",
}


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """The fingerprint of toy.main.job, once `old` has become `new` in the package."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toy").mkdir()

    def fingerprint_after(old, new):
        assert any(old in text for text in PACKAGE.values())
        for name, text in PACKAGE.items():
            (tmp_path / "toy" / name).write_text(text.replace(old, new))
        importlib.invalidate_caches()
        fingerprints._read.cache_clear()
        return fingerprints.fingerprint.__wrapped__("toy.main", "job")

    yield fingerprint_after
    sys.modules.pop("toy", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "0") for number in range(10, 18)),
        ("warn", "raise"),
        ("import numpy as np", "import math as np"),
        (".deep import lazy as", ".deep import other as"),
    ],
)
def test_any_edit_to_reachable_code_changes_it(edited, old, new):
    assert edited(old, new) != edited(old, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "0") for number in (90, 91, 92)),
        ("Docstring", "Reworded"),
        ("comment", "remark"),
        ("LIMIT = 10", "LIMIT = (\n    10\n)"),
    ],
)
def test_other_edits_do_not(edited, old, new):
    assert edited(old, new) == edited(old, old)


def test_a_numerical_librarys_version_changes_it(edited, monkeypatch):
    before = edited("10", "10")
    monkeypatch.setattr(fingerprints, "_version", lambda library: "0.1")
    assert edited("10", "10") != before


def test_it_covers_every_function_of_ours_that_training_really_calls():
    from powerproof.numerics.learners.recipe import Recipe
    from powerproof.numerics.learners.scenarios import Draw, Scenario
    from powerproof.numerics.learners.trials import train_trial

    draw, called = Draw(Scenario(2, "weak"), "labelled", 0, 4), set()

    def watch(frame, event, _):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_qualname.split(".")[0]
        if event == "call" and module.startswith("powerproof") and name in frame.f_globals:
            called.add((module, name))

    for design in ("standard", "equivariant"):
        arguments = {"unlabelled": draw, "labelled": draw, "validation": draw, "design": design}
        recipe, labels = Recipe(method="ssl", learning_rate=0.01), draw.samples().weights
        train_trial(recipe=recipe, labels=labels, steps=1, looks=1, **arguments)
        sys.setprofile(watch)
        try:
            train_trial(recipe=recipe, labels=labels, steps=1, looks=1, **arguments)
        finally:
            sys.setprofile(None)
    reached = fingerprints.reached_code(train_trial.__module__, "train_trial")
    assert ("powerproof.numerics.formulas", "sum_rate") in called
    for module, name in called:
        starts = (f"def {name}(", f"class {name}")
        assert any(m == module and any(s in text for s in starts) for m, text in reached), name
    assert not any("solvers" in module for module, _ in reached)
