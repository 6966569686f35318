"""Writing a polynomial as squares times what is known not to be negative, plus what is zero.

The coefficients of the squares form a positive semidefinite matrix, which Clarabel finds in floats.
Where the polynomial has zeros, every such matrix is singular, and rounding would spoil it. So its
range is recognised as a rational subspace, and the search is repeated inside that.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.terms import ONE
from powerproof.verify.methods.algebraic.polynomials import Monomial, terms_of, unknowns
from powerproof.verify.methods.algebraic.setting import Fact, Setting, Shown, number, total
from powerproof.verify.methods.floats import Floats, to_float

MAX_MONOMIALS = 1_500
MAX_PRUNED = 500
MAX_WEIGHTS = 40
REDUCTIONS = 4
_SINGULAR = 1e-7
_MOST_DENOMINATOR, _RECOGNISED = 100, 2e-3


class _Block(NamedTuple):
    """It stands for weight * (a sum of squares of combinations of the basis)."""

    weight: Polynomial
    shown: Callable[[], Shown]
    basis: list[Polynomial]
    strict: bool = False
    """Whether the basis is one monomial that is never zero."""


class _Ideal(NamedTuple):
    equation: Fact
    multiplier: Polynomial


def sum_of_squares(
    polynomial: Polynomial, setting: Setting, afford: Callable[[int], bool], *, dense: bool
) -> Shown | None:
    """Only the polynomial's own monomials and their neighbours are used, unless it is `dense`."""
    facts = setting.about(polynomial)
    found = _unknown_parts(polynomial, setting, facts, dense)
    if found is None:
        return None
    blocks, ideal = found
    for _ in range(REDUCTIONS):
        columns = sum(_triangle(block) for block in blocks) + len(ideal)
        cubes = sum(_triangle(block) ** 3 for block in blocks)
        if not columns or not afford(2_000 + 15 * columns + cubes // 1_500):
            return None
        problem = _Problem(polynomial, blocks, ideal)
        if len(problem.rows) > MAX_MONOMIALS or not afford(
            len(problem.rows) ** 2 * columns // 30_000
        ):
            return None
        if (solution := problem.solved()) is None:
            return None
        matrices = [np.array(matrix, float) for matrix in problem.matrices(solution)]
        reduced = _on_their_ranges(blocks, matrices) if blocks else None
        if reduced is None:
            exactly = (problem.shown(each, setting) for each in problem.rounded(solution))
            return next(filter(None, exactly), None)
        blocks = reduced
    return None


def _triangle(block: _Block) -> int:
    return len(block.basis) * (len(block.basis) + 1) // 2


def _unknown_parts(
    polynomial: Polynomial, setting: Setting, facts: tuple[Fact, ...], dense: bool
) -> tuple[list[_Block], list[_Ideal]] | None:
    ring = setting.ring
    inequalities = [fact for fact in facts if fact.op != "eq"]
    pairs = list(itertools.combinations(inequalities, 2))
    weights = [(fact,) for fact in inequalities] + pairs * (len(pairs) <= MAX_WEIGHTS)
    equations = [(fact,) for fact in facts if fact.op == "eq"]
    products = {each: math.prod(f.polynomial for f in each) for each in weights + equations}
    supports = {each: _support(product) for each, product in products.items()}

    reached = set(_support(polynomial))
    if dense:
        reached |= set(itertools.islice(_all_below(polynomial, facts), MAX_MONOMIALS + 1))
    highest = max(int(each.total_degree()) for each in [polynomial, *(f.polynomial for f in facts)])
    shifts: dict[tuple[Fact, ...], set[Monomial]] = {each: set() for each in supports}
    for _ in range(1 if dense else 2):
        if len(reached) > MAX_MONOMIALS:
            return None
        before = list(reached)
        for each, support in supports.items():
            room = highest - max(map(sum, support))
            fitting = (m for m in _quotients(before, support) if sum(m) <= room)
            shifts[each] |= {m for m in fitting if each in equations or setting.is_square(m)}
            reached |= {_product(m, other) for m in shifts[each] for other in support}
    if len(reached) > MAX_MONOMIALS:
        return None

    kind = _symmetry(setting, [polynomial, *(fact.polynomial for fact in facts)])
    squares = set(filter(setting.is_square, reached))
    if dense and not facts:
        if len(squares) > MAX_PRUNED:  # Pruning compares each pair, again and again.
            return None
        squares = _pruned(squares, set(_support(polynomial)), kind)
    blocks = list(_blocks(setting, ring.constant(1), (), squares, kind))
    blocks += [
        b for each in weights for b in _blocks(setting, products[each], each, shifts[each], kind)
    ]
    ideal = [
        _Ideal(each[0], ring.term(exp_vec=m)) for each in equations for m in sorted(shifts[each])
    ]
    return blocks, ideal


def _support(polynomial: Polynomial) -> list[Monomial]:
    return [powers for powers, _ in terms_of(polynomial)]


def _product(a: Monomial, b: Monomial) -> Monomial:
    return tuple(map(sum, zip(a, b, strict=True)))


def _quotients(monomials: list[Monomial], divisors: list[Monomial]) -> set[Monomial]:
    differences = np.array(monomials)[:, None] - np.array(divisors)
    return set(map(tuple, differences[(differences >= 0).all(axis=2)].tolist()))


def _all_below(polynomial: Polynomial, facts: tuple[Fact, ...]) -> Iterator[Monomial]:
    """Every monomial that squares could use, judged by degrees alone."""
    everything = [polynomial, *(fact.polynomial for fact in facts)]
    places = sorted(frozenset().union(*map(unknowns, everything)))
    degrees = [sum(powers) for each in everything for powers in _support(each)]
    limits = polynomial.degrees()
    for degree in range(0 if facts else min(degrees), max(degrees) + 1):
        for chosen in itertools.combinations_with_replacement(places, degree):
            powers = tuple(map(chosen.count, range(len(limits))))
            if facts or all(power <= most for power, most in zip(powers, limits, strict=True)):
                yield powers


def _symmetry(setting: Setting, polynomials: list[Polynomial]) -> Callable[[Monomial], Any]:
    """Tells apart squares that need no cross term, as a change of signs would cancel it."""
    free = [place for place, sign in enumerate(setting.signs) if not sign]
    signed = [place for place, sign in enumerate(setting.signs) if sign]
    span: list[int] = []

    def reduced(parities: Iterable[int]) -> int:
        bits = sum((parity % 2) << at for at, parity in enumerate(parities))
        for vector in span:
            bits = min(bits, bits ^ vector)
        return bits

    for powers in (powers for each in polynomials for powers in _support(each)):
        if bits := reduced(powers[place] for place in free):
            span.append(bits)  # noqa: PERF401
    return lambda powers: (
        tuple(powers[place] % 2 for place in signed),
        reduced(powers[place] // 2 for place in free),
    )


def _pruned(squares: set[Monomial], needed: set[Monomial], kind: Any) -> set[Monomial]:
    """A square that is neither needed nor half way between two others has the coefficient 0."""
    while True:
        between = {
            tuple(power // 2 for power in _product(a, b))
            for alike in _classes(squares, kind)
            for a, b in itertools.combinations(alike, 2)
        }
        if (kept := squares & (needed | between)) == squares:
            return kept
        squares = kept


def _classes(squares: set[Monomial], kind: Callable[[Monomial], Any]) -> list[list[Monomial]]:
    classes: dict[Any, list[Monomial]] = {}
    for powers in sorted(squares):
        classes.setdefault(kind(powers), []).append(powers)
    return list(classes.values())


def _blocks(
    setting: Setting, weight: Polynomial, facts: tuple[Fact, ...], squares: set[Monomial], kind: Any
) -> Iterator[_Block]:
    for alike in _classes(squares, kind):
        odd = tuple(power % 2 for power in alike[0])
        basis = [setting.ring.term(exp_vec=[power // 2 for power in powers]) for powers in alike]
        shift = setting.ring.term(exp_vec=odd)

        def shown(shift: Polynomial = shift, odd: Monomial = odd) -> Shown:
            start = Shown(setting.term(shift), setting.is_positive(odd))
            return math.prod((fact.shown for fact in facts), start=start)

        # With a block of its own, a positive monomial can make the whole sum strict.
        positive = [
            b for b, powers in zip(basis, alike, strict=True) if setting.is_positive(powers)
        ]
        for monomial in positive[:: max(len(positive) - 1, 1)]:
            yield _Block(weight * shift, shown, [monomial], strict=True)
        if len(basis) > 1 or not positive:
            yield _Block(weight * shift, shown, basis)


class _Problem:
    """Linear equations for the entries on and above each block's diagonal, column by column."""

    def __init__(self, target: Polynomial, blocks: list[_Block], ideal: list[_Ideal]) -> None:
        self.blocks, self.ideal = blocks, ideal
        self.scale = max(map(abs, target.coeffs()))
        columns = [
            block.weight * block.basis[i] * block.basis[j] * (1 if i == j else 2)
            for block in blocks
            for i, j in _upper(len(block.basis))
        ]
        columns += [part.equation.polynomial * part.multiplier for part in ideal]
        self.rows: dict[Any, int] = {}
        self.columns = [
            {self.rows.setdefault(powers, len(self.rows)): n for powers, n in column.terms()}
            for column in (*columns, target / self.scale)
        ]

    def solved(self) -> Floats | None:
        """An interior-point method ends at a solution of the highest rank."""
        import clarabel
        from scipy import sparse

        both = np.zeros((len(self.rows), len(self.columns)))
        for at, column in enumerate(self.columns):
            both[list(column), at] = [to_float(entry) for entry in column.values()]
        both /= np.abs(both).max(axis=1, keepdims=True)
        self.floats, wanted = both[:, :-1], both[:, -1]
        self.needed = _independent(self.floats.T)
        sides = [len(block.basis) for block in self.blocks]
        stretch = [1 if i == j else math.sqrt(2) for side in sides for i, j in _upper(side)]
        count = self.floats.shape[1]
        inside = -sparse.diags(np.array(stretch, float), shape=(len(stretch), count))
        cones = [clarabel.ZeroConeT(len(self.needed))]
        cones += [
            clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in sides
        ]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 40, 1
        settings.tol_feas = settings.tol_gap_abs = 1e-10
        settings.chordal_decomposition_enable = False
        answer = clarabel.DefaultSolver(
            sparse.csc_matrix((count, count)),
            np.zeros(count),
            sparse.vstack([sparse.csc_matrix(self.floats[self.needed]), inside], format="csc"),
            np.concatenate([wanted[self.needed], np.zeros(len(stretch))]),
            cones,
            settings,
        ).solve()
        solution: Floats = np.array(answer.x)
        error = np.abs(self.floats @ solution - wanted).max()
        return solution if "Infeasible" not in str(answer.status) and error < 1e-5 else None

    def matrices(self, solution: Iterable[Any]) -> list[list[list[Any]]]:
        entries, found = iter(solution), []
        for block in self.blocks:
            matrix = [[None] * len(block.basis) for _ in block.basis]
            for i, j in _upper(len(block.basis)):
                matrix[i][j] = matrix[j][i] = next(entries)
            found.append(matrix)
        return found

    def rounded(self, solution: Floats) -> Iterator[list[fmpq]]:
        """Ever longer rationals, with well-placed entries corrected to solve the equations."""
        rows, columns = self.needed, _independent(self.floats[self.needed])
        if len(rows) != len(columns):
            return
        square = fmpq_mat([[self.columns[at].get(row, 0) for at in columns] for row in rows])
        for unit in (120, 120 << 10, 120 << 24):
            values = [fmpq(round(entry * unit), unit) for entry in solution]
            missing = dict.fromkeys(range(len(self.rows)), fmpq(0)) | self.columns[-1]
            for column, value in zip(self.columns, values, strict=False):
                for row, entry in column.items() if value else ():
                    missing[row] -= entry * value
            try:
                corrections = square.solve(fmpq_mat([[missing[row]] for row in rows]))
            except ZeroDivisionError:
                return
            for at, correction in zip(columns, corrections.entries(), strict=True):
                values[at] += correction
                for row, entry in self.columns[at].items():
                    missing[row] -= entry * correction
            if not any(missing.values()):
                yield values

    def shown(self, values: list[fmpq], setting: Setting) -> Shown | None:
        matrices = self.matrices(values)
        factored = [_completed(m, b.basis) for m, b in zip(matrices, self.blocks, strict=True)]
        parts = []
        for block, squares in zip(self.blocks, factored, strict=True):
            if squares is None:
                return None
            each = [
                number(size) * Shown(setting.term(root) ** 2, block.strict)
                for size, root in squares
            ]
            parts += [block.shown() * total(each)] if each else []
        multipliers: dict[Fact, Polynomial] = {}
        for part, value in zip(self.ideal[::-1], values[::-1], strict=False):
            multipliers[part.equation] = multipliers.get(part.equation, 0) + value * part.multiplier
        parts += [Shown(fact.term * setting.term(m)) for fact, m in multipliers.items()]
        return Shown(ONE * self.scale, True) * total(parts)


def _upper(side: int) -> list[tuple[int, int]]:
    return [(i, j) for j in range(side) for i in range(j + 1)]


def _independent(matrix: Floats) -> list[int]:
    """As many columns as its rank, the best conditioned first."""
    from scipy.linalg import qr

    triangle, order = qr(matrix, mode="r", pivoting=True)
    sizes = np.abs(np.diagonal(triangle))
    return [int(at) for at in order[: (sizes > 1e-9 * sizes[0]).sum()]]


def _on_their_ranges(blocks: list[_Block], matrices: list[Floats]) -> list[_Block] | None:
    """Smaller blocks that hold the same solution, if some matrix is singular."""
    spectra = [np.linalg.eigh(matrix) for matrix in matrices]
    sizes = np.sort(np.concatenate([np.abs(spectrum[0]) for spectrum in spectra]))
    sizes = np.concatenate([[1e-12], np.maximum(sizes, 1e-12), [1.0]])
    if sizes[1] > _SINGULAR:
        return None
    # Eigenvalues that should be zero end below the widest gap.
    gaps = np.where((sizes[:-1] < 1e-3) & (sizes[1:] > _SINGULAR), sizes[1:] / sizes[:-1], 0)
    zero = sizes[gaps.argmax()]
    reduced, shrunk = [], False
    for block, (values, vectors) in zip(blocks, spectra, strict=True):
        kept = vectors[:, values > zero]
        rows = _rational_rows(kept.T) if 0 < kept.shape[1] < len(values) else None
        if rows:
            basis = [sum(map(math.prod, zip(row, block.basis, strict=True))) for row in rows]
            block = block._replace(basis=basis)
        reduced += [block] if kept.size else []
        shrunk |= bool(rows) or not kept.size
    return reduced if shrunk else None


def _rational_rows(rows: Floats) -> list[list[fmpq]] | None:
    """Rows of short rationals that span nearly the same space."""

    def recognised(entry: float) -> fmpq | None:
        for most in (1, 4, 16, _MOST_DENOMINATOR):
            near = Fraction(entry).limit_denominator(most)
            if abs(near - entry) * most < 4 * _RECOGNISED:
                return fmpq(near.numerator, near.denominator)
        return None

    echelon = np.linalg.solve(rows[:, _independent(rows)], rows)
    found: list[list[Any]] = [[recognised(entry) for entry in row] for row in echelon.tolist()]
    return None if any(entry is None for row in found for entry in row) else found


def _completed(matrix: list[list[Any]], basis: list[Polynomial]) -> list[tuple[fmpq, Any]] | None:
    """The quadratic form as positive multiples of squares, unless it can be negative."""
    squares = []
    for i, row in enumerate(matrix):
        if row[i] < 0 or (row[i] == 0 and any(row[i:])):
            return None
        if row[i] > 0:
            shares = [entry / row[i] for entry in row]
            squares.append((row[i], sum(map(math.prod, zip(shares[i:], basis[i:], strict=True)))))
            for j in range(i + 1, len(row)):
                matrix[j] = [a - row[j] * share for a, share in zip(matrix[j], shares, strict=True)]
    return squares
