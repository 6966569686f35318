"""Copying values so that known floats are exact. test_floats.py tries the same through claims."""

import ast
import json
import math
import sys
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.floats import rerun
from powerproof.verify.kernel.floats.definitions import definition_of
from powerproof.verify.kernel.floats.numbers import Exact, TooClose, Whole
from powerproof.verify.kernel.floats.rerun import Rerun
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import exact, log

TENTH, TINY = Fraction(1, 10), Fraction(1, 10**20)
COMPUTED = math.sqrt(2)
x, z = declare({"x": (0, 1), "z": "complex"})[1].values()


def copied(value):
    return Rerun("mine").copy(value)


def meaning(number):
    return getattr(number, "exact", None)


@pytest.fixture
def module(tmp_path, monkeypatch):
    def load(source, name="mine", folder=""):
        made, path = ModuleType(name), tmp_path / f"{folder}{name}.py"
        made.__file__, made.__package__, made.np = str(path), name.rpartition(".")[0], np
        path.write_text(source, encoding="utf-8")
        monkeypatch.setitem(sys.modules, name, made)
        exec(compile(source, str(path), "exec"), vars(made))
        return made

    return load


@dataclass
class Record:
    c: float = 0.1

    def get(self):
        return self.c


@pytest.mark.parametrize(
    ("holder", "take"),
    [
        ([(0.1,)], lambda held: held[0][0]),
        ({"c": 0.1}, lambda held: held["c"]),
        (namedtuple("Pair", "c")(0.1), lambda held: held.c),
        (SimpleNamespace(c=0.1), lambda held: held.c),
        (Record(), lambda held: held.c),
        (Record().get, lambda held: held()),
        (partial(lambda c: c, 0.1), lambda held: held()),
        (cache(lambda: 0.1), lambda held: held()),
    ],
)
def test_a_copy_holds_exact_numbers_and_the_original_is_untouched(holder, take):
    assert meaning(take(copied(holder))) == TENTH
    assert type(take(holder)) is float


def test_what_holds_no_known_number_is_left_as_it_is():
    class Plain(tuple):
        n = 1

    for value in (
        COMPUTED,
        True,
        "text",
        Plain(),
        Plain,
        json,
        json.loads,
        log,
        np.ndarray,
        np.nan,
    ):
        assert copied(value) is value
    assert type(copied(3)) is Whole


def test_a_value_that_contains_itself_is_copied_once():
    loop = [0.1]
    loop.append(loop)
    assert meaning(copied(loop)[0]) == TENTH


def test_an_installed_package_is_copied_only_if_it_holds_the_claim(module):
    for name, expected in (("mine.part", TENTH), ("theirs", None)):
        installed = module("C = 1 / 10", name, "site-packages-")
        assert meaning(copied(installed).C) == expected


def test_defaults_are_read_from_their_own_expressions(module):
    source = "A = 1e-20\ndef f(n, a=1 + A, b=2 + A, *, m, c=3 + A): return a, b, c"
    assert list(map(meaning, copied(module(source).f)(0, m=0))) == [1 + TINY, 2 + TINY, 3 + TINY]


def test_an_option_is_read_from_the_decorator_s_keyword(module):
    mine = module(
        "A = 1e-20\ndef mark(**_): return lambda f: f\ndef plain(f): return f\n"
        "@plain\n@mark(other=1 - A, over=1 + A)\ndef f(): pass\ng = lambda: 0"
    )
    assert meaning(Rerun("mine").option(mine.f, "over", 1 + mine.A)) == 1 + TINY
    assert meaning(Rerun("mine").option(mine.g, "over", 0.1)) == TENTH


def test_a_value_is_not_taken_from_an_expression_that_now_gives_another(module):
    mine = module("A = 1e-20\nC = 1 + A\nD = [1 + A]\nG = np.array([0.1, 0.2])\nT = 1 + A")
    mine.C, mine.G[1] = COMPUTED, COMPUTED
    mine.D.append(COMPUTED)
    assert [meaning(value) for value in (copied(mine).C, copied(mine).D[0])] == [None, None]
    assert meaning(copied(mine).G[0]) is None
    assert meaning(copied(mine).T) == 1 + TINY


def test_an_import_counts_only_while_the_name_holds_the_same_object(module):
    theirs = module("A = 1e-20\nC = 1 + A\nD = 2 + A", "pack.theirs")
    module("", "pack")
    mine = module("from .theirs import D, C as E", "pack.mine")
    assert meaning(copied(mine).E) == 1 + TINY
    theirs.C = 1 + theirs.A
    assert meaning(copied(mine).E) is None


def test_a_module_loads_other_names_as_it_would(module):
    assert copied(module("def __getattr__(name): return name")).lazy == "lazy"


def test_two_modules_keep_their_own_names(module):
    first, second, again = module("C = 1"), module("C = 2", "other"), Rerun("mine")
    assert (again.copy(first).C, again.copy(second).C) == (1, 2)
    assert type(again.copy(vars(first))) is dict


def test_numpy_keeps_exact_numbers_and_otherwise_behaves_as_ever():
    ours, tenth = copied(np), Exact(0.1, TENTH)
    assert meaning(ours.ones(1)[0]) == 1
    assert ours.ones(1, int).dtype == ours.array([1]).dtype == ours.array([1], int).dtype == int
    assert ours.array([1], float).dtype == ours.asarray([1], ours.float64).dtype == object
    assert ours.array([1, tenth]).dtype == ours.full(1, fill_value=tenth).dtype == object
    assert ours.sum([[1, 2]], 0).tolist() == [1, 2]
    assert ours.add.reduce([1, 2]) == 3
    assert ours.float64(tenth) is tenth
    assert ours.float64() == 0


@pytest.mark.parametrize(
    ("expression", "pure"),
    [
        *((each, True) for each in ("len(G)", "np.sum(G)", "np.exp(G)", "G.sum()", "log(2)")),
        *((each, True) for each in ("np.array(G).round()", "Record()", "computes()", "1 + 1")),
        *((each, True) for each in ("min(G)", "max(G)")),
        *((each, False) for each in ("print()", "np.loadtxt(G)", "G.sort()", "json.loads(G)")),
        *((each, False) for each in ("changes(G)", "prints()", "len(next(G))", "nameless()")),
        *((each, False) for each in ("[len][0](G)", "L.copy()", "np.random.random()")),
    ],
)
def test_only_what_changes_nothing_is_evaluated_again(module, expression, pure):
    mine = module(
        "G = np.ones(1)\nL = []\nnameless = lambda: 1\ndef computes(): return len(G)\n"
        "def changes(v): v += 1\ndef prints(): return print()"
    )
    vars(mine).update(json=json, log=log, Record=Record)
    assert rerun._is_pure(ast.parse(expression), vars(mine)) is pure


def test_an_expression_with_an_effect_is_not_evaluated_again(module):
    mine = module("calls = []\ndef f():\n    calls.append(1)\n    return 1e-20\nC = 1 + f()")
    where = definition_of("C", vars(mine))
    assert Rerun("mine").assigned(mine.C, "C", where, vars(mine)) is mine.C
    assert mine.calls == [1]


@pytest.mark.parametrize(
    ("again", "value", "same"),
    [
        ([Exact(1.0, 1 + TINY), 2], [1.0, 2], True),
        (SimpleNamespace(c=Exact(1.0, 1 + TINY)), SimpleNamespace(c=1.0), True),
        ([1, 2], [1, 3], False),
        ({"f": min}, {"f": max}, True),
        ({"a": 1}, {"b": 1}, False),
        (exact(10**14 + 1), exact(10**14), True),
        (exact(10**14 + 2), exact(10**14), False),
        (log(0), log(0), True),
        (z, z, True),
    ],
)
def test_whether_two_values_agree(again, value, same):
    assert rerun._same(again, value) is same


@pytest.mark.parametrize(
    ("source", "chooses"),
    [
        ("def f(): return max(1, 2)", True),
        ("def f(): return lambda: min(1, 2)", True),
        ("def f(): return g()\ndef g(): return max(1, 2)", True),
        ("import other\ndef f(): return other.g()", True),
        ("f = (lambda g: lambda: g())(lambda: max(1, 2))", True),
        ("def f(): return f() + len(G.max())", False),
        ("from statistics import multimode\ndef f(): return multimode([1])", False),
        ("def f(g): return g\ndef g(): return max(1, 2)", False),
    ],
)
def test_whether_a_function_may_choose_between_numbers(module, source, chooses):
    module("def g(): return max(1, 2)", "other")
    assert Rerun("mine").chooses(module(source).f) is chooses


def test_a_choice_is_refused_only_if_it_passes_over_a_near_unknown_float(module):
    choose = copied(module("def f(*values): return max(*values)").f)
    assert choose(2, COMPUTED) == choose([1, 2, 2]) == 2
    assert choose(COMPUTED, COMPUTED) is COMPUTED
    with pytest.raises(TooClose):
        choose(1, math.exp(-1e-12))
    assert copied(module("max = 3\ndef f(): return max").f)() == 3


def test_a_copied_function_belongs_to_its_module(module):
    assert copied(module("def f(): pass").f).__module__ == "mine"


def test_defaults_that_were_replaced_are_not_read_from_the_source(module):
    mine = module("A = 1e-20\ndef f(a=1 + A, b=2): return b")
    mine.f.__defaults__ = (math.cos(0),)
    with pytest.raises(ValueError, match="zip"):
        copied(mine.f)


def test_an_array_may_come_from_a_star_import(module):
    module("G = np.array([0.1])", "other")
    assert meaning(copied(module("from other import *")).G[0]) == TENTH


@pytest.mark.parametrize(("entry", "expected"), [(0.1, TENTH), (0.2, None)])
def test_an_array_without_source_counts_only_if_it_still_holds_what_was_listed(entry, expected):
    def ask():
        names["G"][0] = entry
        return Rerun("mine").names(names)["G"][0]

    names = {"np": np, "ask": ask}
    exec(compile("G = np.array([0.1]); found = ask()", "<stdin>", "exec"), names)
    assert meaning(names["found"]) == expected


def test_of_the_arguments_for_an_array_of_doubles_only_lists_become_arrays():
    types = rerun._InNumPy(lambda *args, dtype: [isinstance(a, np.ndarray) for a in args])
    assert types([1], 2, dtype=float) == [True, False]


def test_a_real_dtype_does_not_pass_complex_terms_on():
    ours = copied(np)
    assert ours.array([z], complex)[0] is z
    with pytest.raises(StatementError, match="drops imaginary parts"):
        ours.array([z], float)


def test_complex_terms_agree_only_if_both_parts_do():
    assert not rerun._same(exact(1) + 2j, exact(1) + 3j)


@pytest.mark.parametrize(
    ("function", "value", "needed"),
    [
        (np.stack, [1, [z, 1]], True),
        (np.stack, [x], False),
        (np.stack, z, False),
        (np.stack, [z * np.array([1, 2])], False),
        *((each, [x, 1], True) for each in (np.linalg.det, np.max, np.min, np.maximum)),
        (np.max, [1, 2], False),
    ],
)
def test_terms_go_into_our_kind_of_array_where_numpy_needs_it(function, value, needed):
    assert rerun._InNumPy(function)._needs_array(value) is needed
