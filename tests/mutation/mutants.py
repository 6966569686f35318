"""The mutants of a file. Each is one small change to its syntax tree."""

import ast
import copy
import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.BitAnd: ast.BitOr,
}
COMPARISONS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
PAIRS = ["min max", "any all", "low high", "BELOW ABOVE", "top bottom", "And Or"]
OPPOSITES = {a: b for pair in map(str.split, PAIRS) for a, b in (pair, pair[::-1])}
STRICTNESS = {"lt": "le", "le": "lt"}
UNTOUCHED = ("annotation", "returns", "decorator_list", "exc")
"""Fields that hold types, decorators and the wording of errors."""


@dataclass(frozen=True)
class Mutant:
    name: str
    tree: ast.Module
    node: ast.AST
    variant: ast.AST
    lines: range
    """Those of the statement that changes."""
    function: ast.FunctionDef | None
    """The outermost function whose body changes, if there is one."""
    key: str
    """Changes whenever that function, or else that statement, is edited."""

    def compiled(self, filename):
        """The module's code. This changes the tree, so only a forked process may call it."""
        node, variant = self.node, self.variant

        class Replace(ast.NodeTransformer):
            def visit(self, seen):
                return variant if seen is node else self.generic_visit(seen)

        return compile(ast.fix_missing_locations(Replace().visit(self.tree)), filename, "exec")


def mutants(path: Path):
    tree, seen = ast.parse(path.read_text(encoding="utf-8")), Counter()
    for chain in _chains([tree]):
        node = chain[-1]
        for variant in _variants(node):
            statements = [link for link in chain if isinstance(link, ast.stmt)]
            last = statements[-1]
            # A default value is evaluated outside its function.
            function = next((s for s in statements[:-1] if isinstance(s, ast.FunctionDef)), None)
            owners = [s.name for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)]
            name = f"{'.'.join([path.stem, *owners[-1:]])}: {_change(chain, variant)}"
            seen[name] += 1
            name += f" #{seen[name]}" * (seen[name] > 1)
            key = hashlib.sha256((name + ast.unparse(function or last)).encode()).hexdigest()
            lines = range(last.lineno, last.end_lineno + 1)
            yield Mutant(name, tree, node, ast.copy_location(variant, node), lines, function, key)


def _chains(chain):
    """For each node that may change, the nodes from the module down to it."""
    yield chain
    for field, value in ast.iter_fields(chain[-1]):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in UNTOUCHED:
                yield from _chains([*chain, child])


def _variants(node):
    """Changed copies of one node."""

    def changed(**fields):
        return type(node)(**{name: getattr(node, name) for name in node._fields} | fields)

    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OPERATORS:
            yield changed(op=OPERATORS[type(node.op)]())
        case ast.Compare():
            for index, op in enumerate(node.ops):
                ops = [*node.ops[:index], COMPARISONS[type(op)](), *node.ops[index + 1 :]]
                yield changed(ops=ops)
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if value <= 2:
            yield ast.Constant(value + 1)
        case ast.Constant(value=str(value)) if value in STRICTNESS:
            yield ast.Constant(STRICTNESS[value])
        case ast.Name(ctx=ast.Load()) if node.id in OPPOSITES:
            yield changed(id=OPPOSITES[node.id])
        case ast.Attribute() if node.attr in OPPOSITES:
            yield changed(attr=OPPOSITES[node.attr])
        case ast.Raise() | ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Return(value=ast.List(elts=premises)):
            for index in range(len(premises)):
                kept = premises[:index] + premises[index + 1 :]
                yield ast.Return(ast.List(kept, ast.Load()))


def _change(chain, variant):
    """The change amid the words around it, as in `if a.low «>= → >» 0`."""
    whole = next(link for link in chain if not _has_block(link))
    # The memo makes the copy take the variant in the node's place.
    versions = whole, copy.deepcopy(whole, {id(chain[-1]): variant})
    old, new = (re.findall(r"\w+|[<>=!]+|.", ast.unparse(version)) for version in versions)
    before = _shared(old, new)
    old, new = old[len(before) :], new[len(before) :]
    after = _shared(old[::-1], new[::-1])[::-1]
    old, new = ("".join(words[: len(words) - len(after)]).strip()[:60] for words in (old, new))
    return f"{''.join(before)[-30:].lstrip()}«{old} → {new}»{''.join(after)[:20].rstrip()}"


def _has_block(node):
    return isinstance(node, ast.Match) or isinstance(getattr(node, "body", None), list)


def _shared(first, second):
    pairs = zip(first, second, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
