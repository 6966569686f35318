"""Good feasible points of a `Packing`. Nothing here is trusted: `offer` checks what it finds."""

import math

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import borrower
from powerproof.numerics.solvers.constrained.boxes import Box
from powerproof.numerics.solvers.constrained.packing import Packing

ROUNDS_TO_REACH_CAPS = 30


@borrower
def start_from_peak(problem: Packing, box: Box, on_off: bool, z: Floats) -> float:
    """Put into `z` the peak of the envelope, made feasible, and return its value."""
    for j in range(len(z)):
        z[j] = box.users[j].point
    load = _load_at(problem, z)
    if load > 1:
        for j in range(len(z)):
            z[j] = problem.links[j].low if on_off else z[j] / load
    return _value_at(problem, z)


@borrower
def improve(
    problem: Packing, on_off: bool, z: Floats, tableau: Floats, sweeps: int, precision: float
) -> float:
    """Raise the value of a feasible `z` in place, and return it.

    This is Zangwill's convex simplex method. The caps are kept as linear constraints, which makes
    the value smooth. The last row of `tableau` lists the amounts that are affine in z: z, I, the
    denominator, and the distance to each constraint. K of them serve as coordinates, and row c is
    how all change with coordinate c. A step that meets a constraint makes the distance to it a
    coordinate, so that later steps slide along it.
    """
    if on_off:
        return _flip(problem, z)
    users = len(z)
    _fill(problem, z, tableau)
    value = _value_at(problem, z)
    for _ in range(sweeps):
        before = value
        for c in range(users):
            if problem.links[c].high > 0:
                value = _move(problem, tableau, c, value, precision)
        if value <= before * (1 + precision):
            break
    for j in range(users):
        z[j] = min(tableau[users, j], 1.0) if tableau[users, 2 * users + 1 + j] > 0 else 1.0
    load = max(_load_at(problem, z), 1.0)
    for j in range(users):
        z[j] /= load
    return _value_at(problem, z)


@borrower
def _heard_at(problem: Packing, z: Floats, k: int) -> float:
    heard = 1 + problem.links[k].own * z[k]
    for j in range(len(z)):
        heard += problem.cross[k, j] * z[j]
    return float(heard)


@borrower
def _value_at(problem: Packing, z: Floats) -> float:
    numerator, denominator = problem.base, 1.0
    for k in range(len(z)):
        if z[k] > 0:
            link = problem.links[k]
            sinr = min(link.direct * z[k] / _heard_at(problem, z, k), link.cap)
            numerator += link.weight * math.log1p(sinr)
            denominator += link.cost * z[k]
    return float(numerator / denominator)


@borrower
def _load_at(problem: Packing, z: Floats) -> float:
    """The largest share of a row's room that `z` takes."""
    load = 0.0
    for i in range(len(problem.room)):
        used = 0.0
        for j in range(len(z)):
            used += problem.rows[i, j] * z[j]
        load = max(load, used / problem.room[i])
    return load


@borrower
def _flip(problem: Packing, z: Floats) -> float:
    """Switch the one link of a schedule that helps most, until none helps."""
    best = _value_at(problem, z)
    while True:
        chosen = -1
        for j in range(len(z)):
            if problem.links[j].low < problem.links[j].high:
                z[j] = 1 - z[j]
                value = _value_at(problem, z)
                if value > best and _load_at(problem, z) <= 1:
                    best, chosen = value, j
                z[j] = 1 - z[j]
        if chosen < 0:
            return best
        z[chosen] = 1 - z[chosen]


@borrower
def _fill(problem: Packing, z: Floats, tableau: Floats) -> None:
    """Bring `z` down to the caps, and make its entries the coordinates."""
    users, capped = len(z), problem.links[0].cap < math.inf
    for _ in range(ROUNDS_TO_REACH_CAPS * capped):
        for k in range(users):
            link = problem.links[k]
            if z[k] > 0:
                z[k] = min(z[k], link.cap * _heard_at(problem, z, k) / link.direct)
    cost, limits, caps, rows = 2 * users, 2 * users + 1, 3 * users + 1, 4 * users + 1
    for c in range(users + 1):
        for q in range(tableau.shape[1]):
            tableau[c, q] = 0.0
    tableau[users, cost] = 1.0
    for c in range(users):
        link = problem.links[c]
        tableau[users, users + c] = tableau[users, limits + c] = 1.0
        tableau[c, c], tableau[c, cost], tableau[c, limits + c] = 1.0, link.cost, -1.0
        for k in range(users):
            tableau[c, users + k] = link.own if k == c else problem.cross[k, c]
            tableau[c, caps + k] = problem.links[k].cap * tableau[c, users + k] if capped else 0.0
        if capped:
            tableau[users, caps + c] = link.cap
            tableau[c, caps + c] -= link.direct
        for i in range(len(problem.room)):
            tableau[users, rows + i], tableau[c, rows + i] = problem.room[i], -problem.rows[i, c]
    for q in range(tableau.shape[1]):
        amount = tableau[users, q]
        for c in range(users):
            amount += z[c] * tableau[c, q]
        tableau[users, q] = max(amount, 0.0)


@borrower
def _move(problem: Packing, tableau: Floats, c: int, value: float, precision: float) -> float:
    """A line search along coordinate c, which starts from Newton's step."""
    users, count = len(problem.links), tableau.shape[1]
    amounts, direction = tableau[users], tableau[c]
    slope, bend = -value * direction[2 * users], 0.0
    for k in range(users):
        link, heard = problem.links[k], max(amounts[users + k], 1.0)
        signal, louder = link.direct * amounts[k], direction[users + k] / heard
        gain = (link.direct * direction[k] - signal * louder) / (heard + signal)
        slope += link.weight * gain
        bend += link.weight * gain * (gain + 2 * louder)
    sign, longest, blocker = 1.0 if slope > 0 else -1.0, math.inf, -1
    for q in range(count):
        if sign * direction[q] < 0 and amounts[q] < longest * abs(direction[q]):
            longest, blocker = amounts[q] / abs(direction[q]), q
    if blocker < 0 or slope == 0:
        return value

    negligible = precision * value * amounts[2 * users]
    step = longest if abs(slope) * longest <= negligible else 0.0
    trial = min(longest, abs(slope) / bend) if bend > 0 else longest
    while step < longest and abs(slope) * trial > negligible:
        reached = problem.base
        for k in range(users):
            link, z = problem.links[k], amounts[k] + sign * trial * direction[k]
            if z > 0:
                heard = max(amounts[users + k] + sign * trial * direction[users + k], 1.0)
                reached += link.weight * math.log1p(link.direct * z / heard)
        reached /= max(amounts[2 * users] + sign * trial * direction[2 * users], 1.0)
        if reached > value:
            step, gained, value = trial, reached - value, reached
            if gained < 1e-3 * value:
                break
            trial = min(4 * trial, longest)
        elif step > 0:
            break
        else:
            trial /= 5

    if step > 0:
        for q in range(count):
            amounts[q] = max(amounts[q] + sign * step * direction[q], 0.0)
    if step == longest:
        amounts[blocker] = 0.0
        _pivot(tableau, c, blocker)
    return value


@borrower
def _pivot(tableau: Floats, c: int, blocker: int) -> None:
    """Make the amount `blocker` coordinate c."""
    scale = tableau[c, blocker]
    if scale != 1:
        for q in range(tableau.shape[1]):
            tableau[c, q] /= scale
    for other in range(len(tableau) - 1):
        factor = tableau[other, blocker]
        if other != c and factor != 0:
            for q in range(tableau.shape[1]):
                tableau[other, q] -= factor * tableau[c, q]
