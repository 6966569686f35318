"""No claim is skipped in silence, by `check` or by pytest."""

import subprocess
import sys

import pytest

from powerproof.errors import InputError
from powerproof.verify import catalogue, check, claim

HEAD = "from powerproof.verify import claim\nUNIT = {'x': (0, 1)}\n"
EVERYWHERE = """
for c in (0, 1):
    @claim(over=UNIT, name=f"loop_{c}")
    def bound(x, *, c=c):
        return x <= c

by_name = {"bad": claim(lambda x: x <= 0, over=UNIT, name="in_a_dict")}
grid = [[claim(lambda x: x <= 0, over=UNIT, name="in_a_nested_list")]]
claim(lambda x: x <= 0, over=UNIT, name="dropped")
made = (lambda c: claim(lambda x: x <= c, over=UNIT, name="from_a_factory"))(1)

class TestBounds:
    @claim(over=UNIT)
    def test_in_a_class(x):
        return x <= 0
"""
TWICE = "@claim(over=UNIT)\ndef same(x): return x <= 0\n" * 2
PARAMETER = """
import pytest
from powerproof.verify import check

@pytest.mark.parametrize("top", [0.1])
def test_the_first_file_to_import_the_engine_keeps_its_decimals(top):
    assert check(claim(lambda x: x <= top, over={"x": (0, top)}))
"""
LATE = [
    "late = [claim(lambda x: x <= c, over=UNIT, name=f'c{c}') for c in (0, 1)]",
    "for c in (0, 1): claim(lambda x: x <= c, over=UNIT, name=f'c{c}')",
    "def top(): return c\nfor c in (0, 1): claim(lambda x: x <= top(), over=UNIT, name=f'c{c}')",
    "c = {}\nfor c['top'] in (0, 1): claim(lambda x: x <= c['top'], over=UNIT, name=f'c{c}')",
    "c = {'a': [0]}\n"
    "for c['a'][0] in (0, 1): claim(lambda x: x <= c['a'][0], over=UNIT, name=f'c{c}')",
    "class c: pass\nfor c.top in (0, 1): claim(lambda x: x <= c.top, over=UNIT, name=f'c{c.top}')",
    "c = {}\nfor c[0] in (0, 1): claim(lambda x, c=c: x <= c[0], over=UNIT, name=f'c{c}')",
    "for c in (0, 1):\n    if c == 0: claim(lambda x: x <= c, over=UNIT, name='first')",
    "c = 0\na = claim(lambda x: x <= c, over=UNIT, name='a')\nc = 1\n"
    "b = claim(lambda x: x < c, over=UNIT, name='b')",
]


def selected(folder, source):
    (folder / "mine.py").write_text(HEAD + source)
    return catalogue.select([str(folder / "mine.py")])


def test_a_claim_is_found_wherever_it_was_put(tmp_path):
    verdicts = {each.id: check(each).verdict for each in selected(tmp_path, EVERYWHERE)}
    false = ("loop_0", "in_a_dict", "in_a_nested_list", "dropped", "test_in_a_class")
    assert verdicts == {f"mine.{name}": "refuted" for name in false} | {
        "mine.loop_1": "proved",
        "mine.from_a_factory": "proved",
    }


@pytest.mark.parametrize(
    ("source", "cause"), [(TWICE, "2 claims have the id mine.same"), *((s, "c=c") for s in LATE)]
)
def test_a_file_in_which_one_claim_would_pass_for_another_is_refused(tmp_path, source, cause):
    with pytest.raises(InputError, match=cause):
        selected(tmp_path, source)


def test_an_attribute_may_have_the_name_of_the_loop_s_variable(tmp_path):
    made = "claim(lambda x, s=slice(stop): x <= s.stop, over=UNIT, name=f'c{stop}')"
    found = selected(tmp_path, f"for stop in (0, 1): {made}")
    assert [check(each).verdict for each in found] == ["refuted", "proved"]


def test_one_file_or_folder_of_a_package_may_use_relative_imports(tmp_path):
    (inner := tmp_path / "whole/inner").mkdir(parents=True)
    (inner.parent / "model.py").write_text("TOP = 1")
    stated = "from ..model import TOP\nclaim(lambda x: x <= TOP, over=UNIT, name='top')"
    (inner / "lemma.py").write_text(HEAD + stated)
    for target in (str(inner / "lemma.py"), str(inner)):
        (found,) = catalogue.select([target])
        assert check(found).verdict == "proved"
        assert catalogue.select([catalogue.rerun_targets([target], [found])[found.id]]) == [found]


def test_what_is_not_a_function_is_refused_in_one_line(tmp_path):
    with pytest.raises(InputError, match="takes a function, not str"):
        selected(tmp_path, "@claim('A title')\ndef it(x): return x <= 1")


def test_a_late_bound_claim_is_an_error_in_python_too():
    first, last = (claim(lambda x: x <= c, over={"x": (0, 1)}) for c in (0, 1))  # noqa: B023
    assert (check(first).verdict, check(last).verdict) == ("error", "proved")


def test_one_claim_may_be_checked_again_with_another_value():
    top = 0
    bounded = claim(lambda x: x <= top, over={"x": (0, 1)})
    top = 1
    assert check(bounded).verdict == "proved"


def test_pytest_agrees(tmp_path):
    for name, source in {"everywhere": EVERYWHERE, "twice": TWICE, "late": LATE[0]}.items():
        (tmp_path / f"test_{name}.py").write_text(HEAD + source)
    (tmp_path / "test_a_parameter.py").write_text(HEAD + PARAMETER)
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "5 failed, 3 passed, 2 errors" in done.stdout
    assert "2 claims have the id test_twice.same" in done.stdout
