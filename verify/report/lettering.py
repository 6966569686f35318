"""Letters for bound variables, which have no names in a statement."""

import itertools
from functools import lru_cache
from typing import Any

from powerproof.verify.kernel.binders import BINDERS, opened, rewritten
from powerproof.verify.kernel.terms import N, Node, Term, fold, ordered, substitute, variable

OVER = " over"
"""Ends the operator of a binder that has its letter, such as "total over"."""
_INDICES = "kjilmn"


@lru_cache(maxsize=64)
def lettered(root: Any) -> Any:
    """For display only. A binder's arguments become its body, its letter, and then the others.

    A label that depends on indices gets them as subscripts. If it stands for several functions of
    them, as a rate at k and at k + 1 does, the later ones get primes.
    """
    if BINDERS.isdisjoint(node.op for node in ordered(root)):
        return root
    names = (node.value for node in ordered(root) if node.op in ("var", "named"))
    return _lettered(root, {name.partition("[")[0] for name in names}, (), {})


def _lettered(root: N, taken: set[str], scope: tuple[str, ...], meanings: dict[str, Any]) -> N:
    def replace(node: Node, _: int) -> Node | None:
        if node.op == "named":
            letters = [letter for letter in scope if letter in node.free]
            places = {letter: variable(f"#{place}") for place, letter in enumerate(letters)}
            known = meanings.setdefault(node.value, {})
            primes = known.setdefault(substitute(node, places), "'" * len(known)) if letters else ""
            label = subscripted(node.value, letters) + primes
            return Term("named", _lettered(node.args[0], taken, scope, meanings), value=label)
        if node.op not in BINDERS:
            return None
        options = itertools.chain(_INDICES, (f"k{n}" for n in itertools.count(1)))
        letter = next(each for each in options if each not in taken and each not in scope)
        body = _lettered(opened(node.args[0], variable(letter)), taken, (*scope, letter), meanings)
        outer = (_lettered(arg, taken, scope, meanings) for arg in node.args[1:])
        return type(node)(node.op + OVER, body, variable(letter), *outer, value=node.value)

    return rewritten(root, replace)


def subscripted(label: str, letters: list[str]) -> str:
    return f"{label}[{','.join(letters)}]" if letters else label


def letters_used(root: Node) -> dict[Node, list[str]]:
    """For each part of a lettered term, the letters in it whose binders lie outside it."""
    letters = {node.args[1].value for node in ordered(root) if node.op.endswith(OVER)}

    def visit(node: Node, args: list[list[str]]) -> list[str]:
        if node.op == "var":
            return [node.value] * (node.value in letters)
        own = node.args[1].value if node.op.endswith(OVER) else None
        return [letter for letter in dict.fromkeys(itertools.chain(*args)) if letter != own]

    return fold(root, visit)
