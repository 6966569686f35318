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
LATE = [
    "late = [claim(lambda x: x <= c, over=UNIT, name=f'c{c}') for c in (0, 1)]",
    "for c in (0, 1): claim(lambda x: x <= c, over=UNIT, name=f'c{c}')",
    "def top(): return c\nfor c in (0, 1): claim(lambda x: x <= top(), over=UNIT, name=f'c{c}')",
    "c = {}\nfor c['top'] in (0, 1): claim(lambda x: x <= c['top'], over=UNIT, name=f'c{c}')",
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
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "5 failed, 2 passed, 2 errors" in done.stdout
    assert "2 claims have the id test_twice.same" in done.stdout
