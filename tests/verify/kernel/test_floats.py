"""A float counts as the number that was written, or not at all."""

import linecache
import sys
from fractions import Fraction
from itertools import count
from types import ModuleType

import numpy as np
import pytest

from powerproof.verify import Run, StatementError
from powerproof.verify.kernel.floats.numbers import Exact, Whole

UNKNOWN = None
TINY = Fraction(1, 10**20)
TENTH = Fraction(1, 10)
HEAD = "import math\nfrom fractions import Fraction\nimport numpy as np\n"
HEAD += "from powerproof.verify import *\n"
CLAIM = "@claim(over={{'x': (0, 1)}})\ndef it(x):\n    return x <= {}\n"
PARAMETERS = """
import numpy as np
FLOOR = 1 + 1e-20
NOISE = 0.1
LOUD = 10 ** (3 / 10)
GAINS = np.array([0.1, 0.2])
def noise(): return 0.3
LOW, HIGH = RANGE = (0.1, 0.7)
class Cell:
    loss = 0.4
    gains = np.array([0.1])
    def gain(self): return 0.6
"""
NAMES = count()


def bound(claim):
    """The number that x is compared with."""
    try:
        (part,) = claim.statements(Run()).values()
    except StatementError as error:
        if "may have been rounded" not in str(error):
            raise
        return UNKNOWN
    return Fraction(str(part.formula.args[1].value))


def run(source, filename, namespace):
    exec(compile(source, filename, "exec"), namespace)
    return namespace


@pytest.fixture
def from_file(tmp_path, monkeypatch):
    def load(source, name="mine"):
        module, path = ModuleType(name), tmp_path / f"{name}.py"
        module.__file__ = str(path)
        path.write_text(source, encoding="utf-8")
        monkeypatch.setitem(sys.modules, name, module)
        return run(source, str(path), vars(module))

    load(PARAMETERS, "parameters")
    return lambda source: load(HEAD + source)["it"]


def from_notebook(*cells):
    namespace = {"__name__": "__main__", "In": []}
    for cell in (HEAD, *cells):
        name = f"<cell {next(NAMES)}>"
        linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)
        namespace["In"].append(cell)
        run(cell, name, namespace)
    return namespace["it"]


def from_stdin(source):
    """The bound, as it is read while the program runs."""
    names = {"__name__": "__main__", "bound": bound}
    return run(f"{HEAD}{source}found = bound(it)", "<stdin>", names)["found"]


ANYWHERE = [
    ("", "0.1", TENTH),
    ("", "-1.5e-20", -TINY * 3 / 2),
    ("", "0.0", 0),
    ("", "2.4e9", 24 * 10**8),
    ("", "np.float64(0.1)", TENTH),
    ("", "Fraction(0.1)", Fraction(0.1)),
    ("C = 0.1", "C", TENTH),
    ("C = 0.1", "1 - 3 * C", 7 * TENTH),
    ("C = 0.1", "abs(-C) ** -2", 100),
    ("C = 1e-20", "1 + C", 1 + TINY),
    ("C = 1e-20", "max(1 - C, 1 + C)", 1 + TINY),
    ("C = 1e-20", "max(1.0, 1 + C)", 1 + TINY),
    ("C = 1e-20\ndef f(): return min([0, (1 - C) - 1])", "f()", -TINY),
    ("C = 10 ** (-174 / 10)", "max(0.001, C)", Fraction(1, 1000)),
    ("C = 10 ** (-174 / 10)", "max(1.0, 1 + C)", UNKNOWN),
    ("", "max(0, 1 - math.erf(6))", UNKNOWN),
    ("", "np.maximum(1.0, 2 - math.erf(6))", UNKNOWN),
    ("K = 3", "(K + 1) / 12", Fraction(1, 3)),
    ("C = {'a': [1e-20]}", "1 + C['a'][0]", 1 + TINY),
    ("def f(snr): return 1 + snr", "f(1e-20)", 1 + TINY),
    ("def f(*, eps=1e-20): return 1 + eps", "f()", 1 + TINY),
    ("f = (lambda c: lambda: 1 + c)(1e-20)", "f()", 1 + TINY),
    ("from functools import partial\nf = partial(lambda c: 1 + c, 1e-20)", "f()", 1 + TINY),
    ("from functools import cache\n@cache\ndef f(c): return 1 + c", "f(1e-20)", 1 + TINY),
    ("from types import SimpleNamespace as S\nc = S(a=1e-20)", "1 + c.a", 1 + TINY),
    ("class A:\n    def f(self): return 1 + self.c\n    c = 1e-20", "A().f()", UNKNOWN),
    ("class A:\n    c = 1e-20", "A.c + 1", 1 + TINY),
    ("class A:\n    c = 0.1\na = A()", "A.c * isinstance(a, A)", TENTH),
    ("from dataclasses import *\n@dataclass\nclass A: c: float = 1e-20", "A().c + 1", 1 + TINY),
    ("from collections import namedtuple\na = namedtuple('A', 'c')(1e-20)", "a.c + 1", 1 + TINY),
    ("G = np.array([[1, 0.1, 0.3], [-0.2, 1, 0]])", "G[0, 1] + G[1, 0]", -TENTH),
    ("G = np.array([0.1, 0.2])", "sum(G[k] for k in range(2))", 3 * TENTH),
    ("C = np.tanh(np.array([1e-20]))", "C[0]", UNKNOWN),
    ("C = np.array([1.0])\nC += 1e-20", "C[0]", UNKNOWN),
    ("C = np.array([1.0])\ndef f(): C.fill(1 + 1e-20)\nf()", "C[0]", UNKNOWN),
    ("C = np.ones(1)\ndef f(a): a += 1e-20\nD = f(C)", "C[0]", UNKNOWN),
    ("C = np.ones(1)\nD = np.add(C, 1e-20, out=C)", "C[0]", UNKNOWN),
    ("C = exact(np.array([0.1]))\nD = (lambda a: a.__imul__(2))(C)", "C[0]", UNKNOWN),
    ("a = 0\nclass A:\n    a = 1e-20\n    c = 1.0 + a", "A.c", UNKNOWN),
    ("C = exact(0.1)", "C", TENTH),
    ("", "np.array([0.1, 0.2]).sum()", 3 * TENTH),
    ("", "np.sum(1 + np.array([[1e-20]]))", 1 + TINY),
    ("", "(np.eye(2) + np.full((2, 2), 1e-20))[0, 0]", 1 + TINY),
    ("", "(np.array([1, 2], dtype=float) / 3)[0]", Fraction(1, 3)),
    ("", "(np.arange(3) * 0.1)[1]", TENTH),
    ("", "np.float32(0.1)", UNKNOWN),
    ("", "np.exp(1e-20)", UNKNOWN),
    ("", "np.tanh(40)", UNKNOWN),
    ("", "math.erf(6)", UNKNOWN),
    ("", "math.pi", UNKNOWN),
    ("", "math.exp(-800)", UNKNOWN),
    ("", "float('1.00000000000000000001')", UNKNOWN),
    ("", "round(0.15, 1)", UNKNOWN),
    ("C = 10 ** (-174 / 10)", "1 + C", UNKNOWN),
    ("C = 1.0\nC += 1e-20", "C", UNKNOWN),
    ("C = 1.0\nC = C + 1e-20", "C", UNKNOWN),
    ("C = [1.0]\nC[0] += 1e-20", "C[0]", UNKNOWN),
    ("C = np.ones((1, 1))\nnp.fill_diagonal(C, 1 + 1e-20)", "C[0, 0]", UNKNOWN),
    ("C = np.ones(1)\nC.fill(1 + 1e-20)", "C[0]", UNKNOWN),
    ("C = np.ones(1)\ndef f(): C[0] += 1e-20\n_ = f()", "C[0]", UNKNOWN),
    ("C = np.ones(1)\ndef f(a): a += 1e-20\nf(C)", "C[0]", UNKNOWN),
    ("C = np.ones(1)\nD = C\nD += 1e-20", "C[0]", UNKNOWN),
    ("C = 1.0\ndef f():\n    global C\n    C += 1e-20\nf()", "C", UNKNOWN),
    ("A = 1e-20\nC = 1 + A\nA = 0", "C", UNKNOWN),
    ("A = np.array([0.1])\nC = exact(A)\nA = np.array([0.2])", "C[0]", UNKNOWN),
    ("C = np.random.default_rng(0).integers(1, 2) / 2", "C", UNKNOWN),
    ("C = iter([math.erf(6)])", "sum(C)", UNKNOWN),
]
WITH_SOURCE = [
    ("", "1 + 1e-20", 1 + TINY),
    ("", "1e-400", Fraction(1, 10**400)),
    ("", "1 / 3", Fraction(1, 3)),
    ("", "0.99999999999999999999", 1 - TINY),
    ("", "(1 + 1e-20, 2)[0]", 1 + TINY),
    ("", "sum([1+1e-20,2,3,4,5])", 15 + TINY),
    ("é = 'é'; C = 1 + 1e-20", "C", 1 + TINY),
    ("C = 1 + 1e-20", "C * 1.0", 1 + TINY),
    ("A = 1e-20\nC: float = 1 + A", "C", 1 + TINY),
    ("A, C = 1, 1 + 1e-20", "C", 1 + TINY),
    ("def f(eps=1 + 1e-20): return eps", "f()", 1 + TINY),
    ("G = np.array([[1, 0.1], [0.2, 1]])\nprint(G)", "G.T[0, 1]", 2 * TENTH),
    ("G = np.array([0.1, 0.2]).reshape(2, 1)", "G[0, 0]", TENTH),
    ("G = exact(np.array([0.1, 0.2]))", "G[0]", TENTH),
    ("G = np.array([0.1], float)\nnp.random.seed(0)\nH = G.copy()", "H[0]", TENTH),
    ("def gains(c): return np.array([1 + c])\nG = gains(1e-20)", "G[0]", 1 + TINY),
    ("def f():\n    g = np.array([0.1])\n    return lambda: g[0]\nh = f()", "h()", TENTH),
]
IN_NO_WAY = [
    "(1 << 60) / (1 << 60 | 1) if x is x else 1.0",
    "2 ** 1e-20",
    "1e16 + 1",
    "0.1 if x is x else 0.10000000000000000001",
]


def source(setting, expression):
    return f"{setting}\n{CLAIM.format(expression)}"


@pytest.mark.parametrize(("setting", "expression", "value"), ANYWHERE + WITH_SOURCE)
def test_in_a_file(from_file, setting, expression, value):
    assert bound(from_file(source(setting, expression))) == value


@pytest.mark.parametrize(("setting", "expression", "value"), ANYWHERE + WITH_SOURCE)
def test_in_a_notebook(setting, expression, value):
    assert bound(from_notebook(source(setting, expression))) == value
    assert bound(from_notebook(setting, CLAIM.format(expression))) == value


@pytest.mark.parametrize(
    ("setting", "expression", "value"), ANYWHERE + [(*case[:2], UNKNOWN) for case in WITH_SOURCE]
)
def test_without_source(setting, expression, value):
    assert from_stdin(source(setting, expression)) == value


@pytest.mark.parametrize("expression", IN_NO_WAY)
def test_a_constant_with_two_meanings_or_an_irrational_one_is_unknown(from_file, expression):
    stated = source("", f"({expression})")
    assert bound(from_file(stated)) is from_stdin(stated) is UNKNOWN


def test_a_script_may_set_its_arrays_under_the_main_guard():
    cell = "if __name__ == '__main__':\n    G = np.array([0.1])"
    assert bound(from_notebook(cell, CLAIM.format("G[0]"))) == TENTH


def test_a_notebook_takes_the_last_cell_that_set_a_name():
    cells = ["C = 0.2", "G = np.array([1.0])", "C = 0.1", "G = np.array([1 + 1e-20])"]
    assert bound(from_notebook(*cells, CLAIM.format("C + G[0]"))) == TENTH + 1 + TINY


@pytest.mark.parametrize(
    ("setting", "expression", "value"),
    [
        ("from parameters import FLOOR", "FLOOR * 1.0", 1 + TINY),
        ("from parameters import NOISE as N", "N", TENTH),
        ("from parameters import *", "NOISE", TENTH),
        ("from parameters import noise", "noise()", 3 * TENTH),
        ("import parameters", "parameters.GAINS[1]", 2 * TENTH),
        ("from parameters import HIGH", "HIGH", 7 * TENTH),
        ("from parameters import Cell", "Cell.loss * 2", 8 * TENTH),
        ("from parameters import Cell", "Cell.gains[0]", TENTH),
        ("from parameters import Cell", "Cell().gain()", 6 * TENTH),
        ("import parameters", "parameters.LOUD", UNKNOWN),
        ("import parameters\nparameters.GAINS += 1e-20", "parameters.GAINS[0]", UNKNOWN),
        ("import parameters\nparameters.NOISE = 2 * parameters.NOISE", "parameters.NOISE", UNKNOWN),
    ],
)
def test_from_another_file(from_file, setting, expression, value):
    assert bound(from_file(source(setting, expression))) == value


def test_ranges_and_faults_are_read_in_the_same_way(from_file):
    stated = from_file(
        "from parameters import NOISE\n"
        "@claim(over={'x': (NOISE, 1 - NOISE)}, faults={'f': {'c': 3 * NOISE}})\n"
        "def it(x, c=1): return x <= c"
    )
    part = stated.statements(Run(), "f")[""]
    assert [str(end) for end in part.domain.box["x"]] == ["1/10", "9/10"]
    assert str(part.formula.args[1].value) == "3/10"
    assert bound(from_file("it = claim(lambda x: x <= 1, over={'x': (0, math.erf(6))})")) is UNKNOWN


def test_code_that_runs_later_keeps_ordinary_floats(from_file):
    parts = from_file(
        "@claim(over={'x': (0, 1)})\n"
        "def it(x):\n"
        "    g = np.array([0.1])\n"
        "    root = lambda: {'y': np.sqrt(g)[0]}\n"
        "    near = exists({'y': (0, 1)}, lambda y: y <= g[0], witness=root)\n"
        "    run = experiment(lambda: np.sqrt(g), samples=2, mean_in=(0, 1))\n"
        "    every = for_all({}, lambda: x <= g[0], candidates=lambda: np.sqrt(g))\n"
        "    return {'near': near, 'run': run, 'every': every}"
    ).statements(Run())
    root = np.sqrt(0.1)
    assert parts["run"].measure() == parts["every"].candidates() == root
    point = parts["near"].domain.point(parts["near"].witness())
    assert Fraction(str(point["y"].value)) == Fraction(repr(float(root)))


def test_exact_numbers_compute_what_python_computes():
    tenth, three = Exact(0.1, TENTH), Whole(3)
    assert float(tenth * three) == 0.1 * 3
    assert (tenth * three).exact == 3 * TENTH
    assert (1 / three).exact == (three**-1).exact == -(-1 / three).exact == Fraction(1, 3)
    assert type(tenth**tenth) is type(tenth + 0.1) is type(Exact(1.0, 1 + TINY) ** 10**6) is float
    assert np.arange(5)[np.arange(2) + three].tolist() == [3, 4]
