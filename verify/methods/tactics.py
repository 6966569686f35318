"""What a strategy has to work with: a budget, the kernel's steps, and the prover for the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, TypeAlias

from powerproof.verify.kernel.encoding import MAX_DEPTH, Rejected, decode, encode
from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import AVERAGES, Formula, Node, Term, ordered
from powerproof.verify.methods.search import seems_false

Proof: TypeAlias = list[Step]
Tactic: TypeAlias = Callable[[Goal], Proof | None]
Strategy: TypeAlias = Callable[["Proving", Goal, int], Proof | None]
"""It is given the prover, a goal, and how many analytic arguments may still be nested."""
_SHARED_DEPTH = 2


@dataclass
class Proving:
    budget: int
    """Operations left to spend."""
    rlimit: int = 0
    """z3's allowance for one query. At zero, only steps that the kernel re-checks are used."""
    cut_short: bool = field(default=False, init=False)
    """Whether some part of the search ran out of its share of the budget."""
    unshown: dict[Formula, Formula | None] = field(default_factory=dict, init=False)
    """For a conclusion, what algebra needed before it could start, and could not show."""

    def prove(self, goal: Goal, depth: int) -> Proof | None:
        raise NotImplementedError

    def directly(self, goal: Goal) -> Proof | None:
        """By intervals, algebra or a solver, with no strategy."""
        raise NotImplementedError

    @contextmanager
    def sparing(self) -> Iterator[None]:
        """Keep a third of the budget back, for what is tried next."""
        spared = self.budget // 3
        self.budget -= spared
        try:
            yield
        finally:
            self.cut_short |= self.budget <= 0
            self.budget += spared

    def at_depth(self, depth: int) -> Tactic:
        return lambda goal: self.prove(goal, depth)

    def by(self, step: Step, goal: Goal, *tactics: Tactic, screen: bool = False) -> Proof | None:
        """The step, then a tactic for each premise; the last one serves for any that remain.

        The step may hold terms and formulas. `screen` first looks for a premise that is false.
        """
        if self.budget <= 0:
            return None
        self.budget -= len(ordered(goal.formula)) * (10 if screen else 1) + 100 * screen
        step = [written(part, goal) if isinstance(part, Node) else part for part in step]
        try:
            subgoals = premises(goal, step)
        except Rejected:
            return None
        if screen and any(seems_false(sub.formula, sub.box) for sub in subgoals):
            return None
        proof = [step]
        tactics = tactics or (self.evident,)
        for subgoal, tactic in zip(subgoals, chain(tactics, repeat(tactics[-1])), strict=False):
            if not (part := tactic(subgoal)):
                return None
            proof += part
        return proof

    def evident(self, goal: Goal) -> Proof | None:
        return self.by(["signs"], goal)

    def having(
        self, lemmas: Iterable[tuple[Formula, Tactic]], goal: Goal, finish: Tactic
    ) -> Proof | None:
        """Prove each lemma by its tactic, with those before it, and then the goal with them all."""
        proof: Proof = []
        for lemma, tactic in lemmas:
            step = ["have", written(lemma, goal)]
            needed, goal = premises(goal, step)
            if not (part := tactic(needed)):
                return None
            proof += [step, *part]
        rest = finish(goal)
        return rest and proof + rest


def written(root: Node, goal: Goal) -> Any:
    """A term or formula as a step holds it. What the goal has already is cited, labels and all."""
    if isinstance(root, Formula):
        return [root.op, *(written(arg, goal) for arg in root.args)]
    places = {node: at for at, node in enumerate(ordered(goal.formula)) if node.args}
    nodes = ordered(root)
    uses = Counter([root])
    for node in reversed(nodes):
        uses.update(node.args if uses[node] and node not in places else ())
    shared: list[Any] = []
    done: dict[Node, tuple[Any, int]] = {}
    for node in (node for node in nodes if uses[node]):
        if node in places:
            done[node] = ["var", f"@{places[node]}"], 0
        elif not node.args:
            done[node] = encode(node), 0
        elif node.op in ("named", "derivative"):
            done[node] = done[node.args[-1]]
        else:
            args, depths = zip(*(done[arg] for arg in node.args), strict=True)
            data = [node.op, *args, *[node.value] * (node.op == "pow")]
            if node.op in AVERAGES:
                data = encode(Term(node.op, *map(decode, args), value=node.value))
            done[node] = data, max(depths) + 1
            if done[node][1] >= (_SHARED_DEPTH if uses[node] > 1 else MAX_DEPTH // 2):
                shared.append(done[node][0])
                done[node] = ["var", f"#{len(shared) - 1}"], 0
    return ["sharing", *shared, done[root][0]] if shared else done[root][0]
