"""Which expression gave a name its value. Any doubt must give none."""

import ast
import textwrap

import pytest

from powerproof.verify.kernel.floats.definitions import (
    assigned_to,
    definition_around,
    definition_of,
    has_effects,
    star_imports,
)


def notebook(*cells, name="__main__"):
    return {"__name__": name, "In": cells}


def expression(found, name="C"):
    node = found and assigned_to(name, found.statement)
    return ast.unparse(node) if node and found.still_means(node) else None


@pytest.mark.parametrize(
    "source",
    [
        "C = a + 1",
        "C: float = a + 1",
        "B, C = 0, a + 1",
        "a = 1\nC = 0\nC[0] = 1\nC = a + 1",
        "C = a + 1\nD = C\nprint(C)\nnp.random.seed(0)",
        "C = a + 1\nD = 2 * C\nD[0] = 1",
        "C = a + 1\nD = E\nD[0] = 1",
        "C = a + 1\nD = [C for C in E]",
        "C = a + 1\nother.fill(C)",
        "C = a + 1\ndef f(C, a): C[0] = a = 1",
        "C = a + 1\ndef f():\n    C = []\n    C.append(1)",
        "C = a + 1\ndef f(v): return v\nD = f(C)",
        "C = a + 1\ndef f(v): v += 1\nD = g(C) + f(E) + f(1)",
        "C = a + 1\nimport b.a",
        "if __name__ == '__main__':\n    C = a + 1",
    ],
)
def test_the_last_assignment_is_found(source):
    assert expression(definition_of("C", notebook(source))) == "a + 1"


@pytest.mark.parametrize(
    "later",
    [
        *("C += 1", "C[0] = 1", "C.b[0].c = 1", "del C", "for C in D: pass", "B = C = 1"),
        *("C, B = D", "B, C, E = *D, 1", "if D:\n    C = 1", "def C(): pass", "import C.b"),
        *("C.fill(1)", "np.copyto(C, D)", "shuffle(C)", "D = np.add(D, 1, out=C)"),
        *("a = 2", "a[0] = 2", "import b as a", "class a: pass"),
        *("D = C\nD += 1", "D = C[0]\nE = D\nE[0] = 1", "for D in C:\n    D[0] = 1"),
        *("def f(): C[0] = 1", "def f():\n    global C\n    C = 1", "class A: a.append(1)"),
        *("def f(v): v += 1\nD = f(C)", "def f(v): v[0] = 1\nD = f(v=C[0])"),
    ],
)
def test_nothing_is_found_if_the_name_or_what_it_uses_may_have_changed(later):
    assert expression(definition_of("C", notebook("C = a + 1", later))) is None


def test_a_function_may_run_after_what_stands_below_it():
    assert definition_of("C", notebook("def f(): C[0] = 1", "C = [0]")) is None


def test_an_earlier_assignment_does_not_stand_in_for_one_in_doubt():
    assert definition_of("C", notebook("C = 1", "C = 2\nD = C\nD += 1")) is None


def test_the_main_guard_runs_only_in_a_script():
    guarded = "C = 1\nif __name__ == '__main__':\n    C = 2"
    assert expression(definition_of("C", notebook(guarded, name="imported"))) is None


def test_a_definition_keeps_its_own_cell_and_a_broken_cell_is_passed_over():
    assert definition_of("C", notebook("C = 1", "C = (", "D = 2")).source == "C = 1"
    assert definition_of("E", notebook("C = 1")) is None


@pytest.mark.parametrize(
    ("body", "expected"),
    [("C = 1; C = 2; C = a; D = 3", "a"), ("D = 1", None), ("a = 1; C = a", None)],
)
def test_a_class_s_attribute(body, expected):
    node = assigned_to("C", ast.parse(f"class A: {body}").body[0])
    assert (node and ast.unparse(node)) == expected


@pytest.mark.parametrize(
    ("body", "effects"),
    [
        ("return v + 1", False),
        ("w = [v]; w[0] = 1", False),
        ("v[0] = 1", True),
        ("outside.append(v)", True),
        ("nonlocal n", True),
    ],
)
def test_whether_a_function_has_effects(body, effects):
    assert has_effects(ast.parse(f"def f(v): {body}").body[0]) is effects


def test_star_imports_are_listed():
    found = star_imports(notebook("from a import *\nfrom b import c\nimport d"))
    assert [each.module for each in found] == ["a"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("C = a + 1\nreturn lambda: C", "a + 1"),
        ("C = a + 1\ndef inner():\n    return C\nreturn inner", "a + 1"),
        ("C = 0\ndef g():\n    C = a\n    return lambda: C\nreturn g()", "a"),
        ("C = 0\ndef g():\n    C = n\n    return lambda: C\nreturn g()", None),
        ("C = n + 1\nreturn lambda: C", None),
        ("b = 1\nC = b + 1\nreturn lambda: C", None),
        ("C = [a]\nC[0] = 1\nreturn lambda: C", None),
        ("return lambda: n", None),
    ],
)
def test_a_variable_of_the_enclosing_function(tmp_path, body, expected):
    source = f"def f(n):\n{textwrap.indent(body, '    ')}\ndef later():\n    C = 5\n"
    path, names = tmp_path / "mine.py", {"a": 1}
    path.write_text(source)
    exec(compile(source, str(path), "exec"), names)
    assert expression(definition_around("C", names["f"](1).__code__)) == expected
    assert definition_around("C", names["f"].__code__) is None


def test_a_module_s_source_is_read_from_its_file(tmp_path):
    (path := tmp_path / "mine.py").write_text("C = a + 1")
    assert expression(definition_of("C", {"__file__": str(path), "In": ["C = 0"]})) == "a + 1"
