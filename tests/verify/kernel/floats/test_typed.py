"""What a constant of compiled code stands for, with its source and without."""

import ast
import sys
from fractions import Fraction
from types import FunctionType

import pytest

from powerproof.verify.kernel.floats import typed
from powerproof.verify.kernel.floats.numbers import Whole
from powerproof.verify.kernel.floats.typed import (
    evaluate_exactly,
    programs_of,
    typed_complex,
    typed_value,
    with_exact_constants,
)

TENTH, TINY = Fraction(1, 10), Fraction(1, 10**20)


def run(source, filename="<stdin>", **names):
    exec(compile(source, str(filename), "exec"), names)
    return names


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.py"


@pytest.fixture
def from_file(path):
    def load(source):
        path.write_text(source)
        return run(source, path)

    return load


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("C = 0.1", TENTH),
        ("C = -0.1; D = 0.2 + len('a')", -TENTH),
        ("C = 1 + 1e-20", 1 + TINY),
        ("C = (0.1, 2)[0]", TENTH),
        ("C = 1e-9999", Fraction(1, 10**9999)),
        ("C = 1e-10000", None),
        ("C = 1e999", None),
        ("C = 2**0.5", None),
        ("C = 1.0; D = 1 + 1e-20", None),
        ("C = 0.1; D = 0.1 * 10**200", TENTH),
        ("def f(): return (0.1, 2)\nC = f()[0]", TENTH),
        ("a = 0.1; C = a * 1", None),
        ("C = 0.1\ndef f(): return ~0.5, 1 + (yield)", TENTH),
    ],
)
def test_a_constant_of_a_file(from_file, source, expected):
    assert typed_value(from_file(source)["C"]) == expected


def test_a_file_that_no_longer_parses_shows_nothing(from_file, path):
    names = from_file("C = 0.1")
    path.write_text("C = 0.1 + (")
    assert typed_value(names["C"]) is None


def test_a_file_that_was_edited_is_read_again(from_file):
    assert typed_value(from_file("C = 1.0")["C"]) == 1
    assert typed_value(from_file("C = 1 + 1e-20")["C"]) == 1 + TINY


def test_identity_shows_nothing_where_python_shares_constants(from_file, monkeypatch):
    monkeypatch.setattr(typed, "_IDENTITY_HOLDS", False)
    assert typed_value(from_file("C = 0.1")["C"]) is None


def test_a_library_s_constant_is_known_only_while_its_code_runs(tmp_path):
    (path := tmp_path / "site-packages.py").write_text(source := "C = 0.1; found = ask(C)")
    assert run(source, path, ask=typed_value)["found"] == TENTH
    assert typed_value(run(source, path, ask=id)["C"]) is None


def test_the_whole_file_s_code_decides_for_a_function_in_it():
    source = "C = 1+1e-17\ndef f(): return ask(1.0)\nfound = f()"
    assert run(source, "<string>", ask=typed_value)["found"] is None
    function = run("def f(ask): return ask(0.1)", "<string>")["f"]
    assert function(typed_value) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", "0.1"),
        ("-1.5e-20", "-1.5e-20"),
        ("0.123456", "0.123456"),
        ("0.1234567", None),
        ("1/3", None),
        ("1.0", "1"),
        ("1.0000", "1"),
        ("1+1e-17", None),
        ("1+1e-17 if 0 else 1.0", "1"),
        (".5+1e-17", None),
        (".25+1e-17", None),
        ("0.250000", "0.25"),
        ("0.0", "0"),
        ("1e-400", None),
        ("999999.0", "999999"),
        ("1000000.", None),
        ("1e6", "1e6"),
        ("2.4e9", "2.4e9"),
        ("123e9", None),
        ("1e16+1", None),
        ("1e-300", None),
        ("2e-300", "2e-300"),
        ("1e999", None),
        ("(1+\n1e-17)", None),
        ("(0.5,2.0)[i]", "0.5"),
        ("(0.5, 2.0)[i]", "0.5"),
        ("(.5,2.,3.)[i]", "0.5"),
        ("(.5+1e-17,2)[i]", None),
        ("(.5+1e-17,0)[i]", None),
        ("(.5+1e-17,)[i]", None),
        ("1.0; f = lambda: lambda: 1+1e-17", None),
    ],
)
def test_without_source_only_a_short_plain_constant_is_known(text, expected):
    assert typed_value(run(f"C = {text}", i=0)["C"]) == (expected and Fraction(expected))


def exact_results(function):
    return FunctionType(with_exact_constants(function.__code__), {})()


def test_a_function_s_constants_are_read_from_its_own_lines(from_file):
    source = "A = 1.0\ndef f():\n    return [1 + 1e-20, (lambda: (0.1, 3))(), True]\nB = 1.0"
    above_one, (tenth, three), true = exact_results(from_file(source)["f"])
    assert (above_one.exact, tenth.exact, type(three), true) == (1 + TINY, TENTH, Whole, True)
    assert true is True


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    a = 1.0\n    return 1 + 1e-20",
        "def f():\n    return (1.0,\n        1 + 1e-20)[1]",
    ],
)
def test_a_constant_with_two_meanings_in_one_function_stays_plain(from_file, source):
    assert type(exact_results(from_file(source)["f"])) is float


def test_without_source_each_function_is_measured_alone():
    outer, inner = exact_results(run("def f(): return [1.0, (lambda: 1+1e-17)()]")["f"])
    assert (outer.exact, type(inner)) == (1, float)


def test_an_expression_is_evaluated_as_it_is_spelled():
    source = "a = 0\nC = (1 + 1e-20) / 3 * n + len('ab')"
    node = ast.parse(source).body[1].value
    assert evaluate_exactly(node, source, {"n": 3}).exact == 3 + TINY


@pytest.mark.parametrize("text", ["0.2", "abc"])
def test_text_that_does_not_spell_the_constant_is_not_believed(text):
    assert type(evaluate_exactly(ast.parse("0.1").body[0].value, text, {})) is float


def test_only_a_program_without_source_is_listed(path):
    source = "def f(): return ask(globals())\nfound = f()"
    assert [code.co_name for code in run(source, ask=programs_of)["found"]] == ["<module>"]
    assert run("found = ask({})", ask=programs_of)["found"] == []
    path.write_text(source)
    assert run(source, path, ask=programs_of)["found"] == []


def test_running_code_is_remembered_from_the_outside_in(monkeypatch):
    remembered = []
    monkeypatch.setattr(typed, "_remember", remembered.append)
    typed.remember_running_code()
    assert remembered[-2] is sys._getframe().f_code


def test_other_events_are_ignored():
    code = compile("0.1", "<stdin>", "eval")
    sys.audit("another event", code)
    assert id(code) not in typed._seen


@pytest.mark.parametrize(("text", "parts"), [("0.1j", (0, TENTH)), ("2 - 0.1j", (2, -TENTH))])
def test_both_parts_of_a_complex_constant_are_read(from_file, text, parts):
    number = typed_complex(from_file(f"C = {text}")["C"])
    assert (number.real.exact, number.imag.exact) == parts
