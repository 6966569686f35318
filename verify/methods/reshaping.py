"""Strategies that give a goal a simpler shape: by cases, or with fewer variables."""

from collections import Counter
from contextlib import suppress

from powerproof.verify.kernel.algebra import TooHard, vanishes
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.signs import comparisons
from powerproof.verify.kernel.terms import Formula, Node, Term, exact, ordered
from powerproof.verify.methods.algebraic.logs import fresh
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving

MAX_KINKS = 6
MAX_CHORDS = 6
MAX_ALTERNATIVES = 8
MAX_NAMED_SIZE = 3_000
_ALGEBRAIC = {"var", "const", "add", "sub", "neg", "mul", "div", "pow", "named", "sqrt", "abs"}


def stating_denials(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """`not x <= 0` becomes `0 < x`, which narrows the box. An equation can be solved."""
    denials = Formula("and", *(each for each in goal.hypotheses if each.op == "not"))
    plain = [each for each in comparisons(denials) if each.total and _is_useful(each)]
    new = dict.fromkeys(each for each in plain if each not in set(goal.hypotheses))
    lemmas = [(lemma, prover.evident) for lemma in new]
    return prover.having(lemmas, goal, prover.at_depth(depth)) if lemmas else None


def _is_useful(comparison: Formula) -> bool:
    return comparison.op == "eq" or {side.op for side in comparison.args} == {"var", "const"}


def by_definedness(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """For "a hypothesis is defined, or another is false", assume the others and show the first."""
    if goal.conclusion.op != "or" or not goal.conclusion.args:
        return None
    first = goal.conclusion.args[0]
    if all(part.op == "defined" for part in (first.args if first.op == "and" else [first])):
        return prover.by(["choose", 0], goal, prover.at_depth(0))
    return None


def as_a_chord(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """A gap that is zero at both ends of a range, as in the definition of a concave function."""
    conclusion = goal.conclusion
    if conclusion.op != "le" or any(node.op == "derivative" for node in ordered(conclusion)):
        return None
    names = sorted(conclusion.free) if len(conclusion.free) > 1 else []
    ranged = [n for n in names if goal.box[n].bounded and goal.box[n].low < goal.box[n].high]
    for name in ranged if len(ranged) <= MAX_CHORDS else ():
        prover.budget -= 5 * len(ordered(conclusion))
        if all(_seems_tight(goal.along(name).at(name, exact(end))) for end in goal.box[name]):
            with prover.sparing():
                return prover.by(["concave", name], goal, prover.at_depth(depth), screen=True)
    return None


def _seems_tight(goal: Goal) -> bool:
    tight = goal.showing(goal.gap == 0)
    return not seems_false(tight.formula, tight.box) and vanishes(goal.gap)


def at_kinks(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """The two branches of the innermost absolute value, maximum or minimum."""
    kinks = [n for n in ordered(goal.formula) if n.op in ("abs", "max", "min") and n.free]
    if not depth or not 0 < len(kinks) <= MAX_KINKS or goal.conclusion.op == "defined":
        return None
    with prover.sparing():
        return prover.by(["kink", kinks[0]], goal, prover.at_depth(0), prover.at_depth(depth))


def by_alternatives(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """One case for each side of a hypothesis `a or b`."""
    for index, hypothesis in enumerate(goal.hypotheses):
        if hypothesis.op == "or" and len(hypothesis.args) <= MAX_ALTERNATIVES:
            with prover.sparing():
                return prover.by(["either", index], goal, prover.at_depth(depth))
    return None


def by_naming(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """If several variables matter only through one term, that term becomes the variable."""
    term = _bottleneck(goal.conclusion) if depth else None
    if term is None:
        return None

    def alone(named: Goal) -> Proof | None:
        kept = [at for at, each in enumerate(named.hypotheses) if not each.free & term.free]
        return prover.by(["keep", kept], named, prover.at_depth(depth), screen=True)

    def naming(informed: Goal) -> Proof | None:
        return prover.by(["name", fresh(informed), term], informed, prover.evident, alone)

    with suppress(TooHard), prover.sparing():
        reading = read(prover, goal)
        if reading.defines(term):
            for bounds in ((term >= 1, term > 0, term >= 0), (term < 0, term <= 0, term <= 1)):
                tried = ((bound, reading.tactic(bound)) for bound in bounds)
                if found := next(((bound, how) for bound, how in tried if how), None):
                    reading.have(*found)
            return reading.proof(naming)
    return None


def _bottleneck(formula: Formula) -> Term | None:
    """The largest algebraic term through which every use of two or more variables passes."""
    nodes = ordered(formula)
    algebraic: set[Node] = set()
    for node in nodes:
        if node.op in _ALGEBRAIC and algebraic.issuperset(node.args):
            algebraic.add(node)
    if len(nodes) > MAX_NAMED_SIZE or algebraic.issuperset(formula.args):
        return None
    below: dict[Node, Counter[str]] = {}
    for node in nodes:
        uses = (below[arg] for arg in node.args)
        below[node] = Counter([node.value]) if node.op == "var" else sum(uses, Counter())
    above = Counter[Node]([formula])
    for node in reversed(nodes):
        for arg in node.args:
            above[arg] += above[node]
        through = (above[node] * below[node][name] == below[formula][name] for name in node.free)
        if isinstance(node, Term) and node in algebraic and len(node.free) > 1 and all(through):
            return node
    return None
