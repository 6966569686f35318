"""A point in the evidence: given exactly, or as the place where the sides of equations cross.

The root of exp(x) = 3 + x cannot be written down as a term, but its existence can be checked.
"""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from powerproof.verify.kernel.encoding import Rejected, decode, decode_rational
from powerproof.verify.kernel.goals import within
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box, Interval, digits, enclose
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    ZERO,
    Formula,
    Node,
    Term,
    all_of,
    apply,
    defined,
    fold,
    named,
    ordered,
    substitute,
)
from powerproof.verify.kernel.truth import PRECISIONS, Point, Truth, truth_at, truth_on

Equation: TypeAlias = tuple[Term, Term]


@dataclass(frozen=True, eq=False)
class Site:
    """The point that `path` gives at some place in `cube` where all the `equations` hold.

    An exact point has no equations and an empty cube. Only `crossing` makes any other site.
    """

    path: Point
    """Each of the statement's variables, as a term in the cube's."""
    cube: Box = field(default_factory=dict)
    equations: tuple[Equation, ...] = ()

    def truth(self, formula: Formula) -> Truth:
        """The formula's truth at the site.

        There the two sides of each equation are defined and equal, so putting the right for the
        left changes neither a value nor what is defined. If the formula that results is true on
        the whole cube, or false on the whole cube, so is the original at the site.
        A side that equals 0 also settles any gap that algebra shows to be a multiple of it.
        """
        if not self.equations:
            return truth_at(formula, self.path)
        rights: dict[Node, Term] = dict(self.equations)
        ties = {frozenset(equation) for equation in self.equations}

        def rewrite(node: Node, args: list[Any]) -> Node:
            if node.op in RELATIONS and frozenset(node.args) in ties:
                return Formula(node.op, ZERO, ZERO)
            if isinstance(node, Formula):
                return Formula(node.op, *args)
            return rights.get(node, apply(node.op, *args, value=node.value) if args else node)

        rewritten: Any = fold(formula, rewrite)[formula]
        zeros = tuple(
            substitute(left, self.path) for left, right in self.equations if right is ZERO
        )
        return truth_on(substitute(rewritten, self.path), self.cube, algebra=True, given=zeros)

    def inside(self, box: Box) -> Truth:
        ranges = all_of(defined(self.path[n]) & within(self.path[n], box[n]) for n in box)
        return truth_on(ranges, self.cube, algebra=True) if self.cube else truth_at(ranges, {})

    @property
    def rationals(self) -> tuple[str, ...]:
        """What tells sites apart. Other terms can spell one number in many ways."""
        return tuple(
            str(value.value) if value.op == "const" else "" for value in self.path.values()
        )

    def enclosure(self, name: str) -> Interval:
        term = self.path[name]
        tries = (enclose(term, self.cube, bits)[term] for bits in PRECISIONS)
        return next(filter(None, tries), Interval(BELOW, ABOVE))

    def for_display(self) -> Point:
        """The point, with each coordinate that is not exact labelled by its certain digits."""
        centre = dict.fromkeys(self.cube, ZERO)
        return {
            name: named(f"≈{digits(self.enclosure(name))}", substitute(term, centre))
            if term.free
            else term
            for name, term in self.path.items()
        }


def crossing(path: Point, radius: Any, equations: tuple[Equation, ...]) -> Site:
    """The site where m equations hold, on a path in t0, t1, ..., each from -radius to radius.

    Each equation's gap, right minus left along the path, must be defined on the whole cube. The gap
    of equation i must be at most 0 on the face ti = -radius, and at least 0 on the opposite face.

    Every operation is continuous where it is defined, at kinks too, and "defined on the whole cube"
    rules out a sign that changes across a pole. So the Poincaré-Miranda theorem gives one point of
    the cube at which all the gaps are zero together. For one equation it is the intermediate value
    theorem. For several, a change of sign in each would not do: it must hold across whole faces.
    """
    cube = {f"t{index}": Interval(-radius, radius) for index in range(len(equations))}
    if not (radius > 0 and all(term.free <= cube.keys() for term in path.values())):
        raise Rejected("a crossing needs a positive radius, and one parameter for each equation")
    for name, (left, right) in zip(cube, equations, strict=True):
        gap = substitute(right - left, path)
        if any(node.op in AVERAGES and node.free for node in ordered(gap)):
            raise Rejected("an expectation or a probability may jump, and so not cross")
        start, end = ({**cube, name: Interval(t, t)} for t in cube[name])
        needed = ((defined(gap), cube), (gap <= 0, start), (gap >= 0, end))
        if not all(truth_on(formula, box, mean_value=True) for formula, box in needed):
            raise Rejected("the sides of an equation do not certainly cross")
    return Site(path, cube, equations)


def read_site(data: Any, formula: Formula, box: Box) -> Site:
    """A crossing names each side of an equation by its place in the formula, or as a term."""

    def side(data: Any) -> Term:
        nodes = ordered(formula)
        node = nodes[data] if isinstance(data, int) and 0 <= data < len(nodes) else decode(data)
        if not (isinstance(node, Term) and node.free <= box.keys()):
            raise Rejected("a side of an equation is not a term")
        return node

    match data:
        # "sides that cross" cannot be a variable's name, so no exact point looks like this.
        case {"sides that cross": list(pairs), "path": path, "radius": radius}:
            if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
                raise Rejected("an equation does not have two sides")
            equations = tuple((side(left), side(right)) for left, right in pairs)
            return crossing(_coordinates(path, box), decode_rational(radius), equations)
    return Site(read_point(data, box))


def read_point(data: Any, box: Box) -> Point:
    point = _coordinates(data, box)
    if any(value.free for value in point.values()):
        raise Rejected("a point mentions a variable")
    return point


def _coordinates(data: Any, box: Box) -> Point:
    if not isinstance(data, dict) or data.keys() != box.keys():
        raise Rejected("a point does not name the statement's variables")
    return {name: decode(data[name]) for name in box}
