import pytest

from powerproof.verify.kernel.floats.sourceless import listed_entries

SET = "G = np.array([[1, 0.5], [0.25, 2]])\n"


def entries(source):
    return listed_entries("G", [compile(source, "<stdin>", "exec")])


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "H = np.array([3])\nH[0] = 1\nprint('G')",
        "def f(): return g(G[0]) + 1",
        "def f():\n    G[0]",
        "def f(H): H[0] = 1",
    ],
)
def test_the_entries_of_an_array_that_is_only_read(rest):
    assert entries(SET + rest) == [1, 0.5, 0.25, 2]


@pytest.mark.parametrize(
    "source",
    [
        *(SET + SET, SET + "H = G", SET + "G[0] = 1", "H = 1"),
        *(SET + f"def f(H): {body}" for body in ("G[0] = 1", "H = G; H += 1", "G.fill(1)")),
        SET + "def f(): return lambda: [0 for G[0] in H]",
        *("G = [0.5]", "G = np.exp([0.5])", "G = mine.array([0.5])", "G = np.array([a, 0.5])"),
        *("G = np.array([0.5], 1)", "G = np.array([0.5]) + 1"),
    ],
)
def test_no_entries_are_given_for_anything_else(source):
    assert entries(source) == []
