"""The box at hand, and the heap of open boxes.

Kernels keep their working values in arrays of records: `box.users[k].low`. That compiles and runs
several times faster than passing an array for each field.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import borrower

Records: TypeAlias = NDArray[Any]

POOL_BYTES = 2**26
BOUND, CASE, USERS = range(3)
"""A stored box holds these two, then low, high and blend for each user, then each row's toll."""


def record_type(*fields: str) -> np.dtype[Any]:
    return np.dtype([(name, float) for names in fields for name in names.split()], align=True)


USER = record_type(
    "low high",
    "blend",  # which secant prices the link's interference: that at low (0) or at high (1)
    "quiet spread",  # the noise and the other links make between quiet and quiet + spread
    "forced",  # how much of quiet is not from low, but must come for a row to be full
    "low_quiet high_quiet low_loud high_loud",  # the link's weighted rate at the four corners
    "least_slope most_slope",  # the range of what a unit of interference costs the link
    "most_price",  # the most that a unit of this variable costs the other links
    "secant lift",  # the price of a unit of interference at this receiver, and that of spread
    "charge",  # the price of a unit of this variable: for interference, cost and tolls
    "quiet_peak loud_peak",  # the maximum of the user's term in the envelope, at either end
    "kink_peak kink_start kink_end",  # the same along the cap, and where the box meets the cap
    "point loudness",  # where the term is highest: the variable, and the share of spread heard
    "new_low new_high",
)
ROW = record_type(
    "toll",  # the Lagrange multiplier
    "slack reach",  # what is left of the room at low, and how much the box can take: -1 if less
    "left",  # what is left at the envelope's peak, as a share of reach
)


class Box(NamedTuple):
    users: Records
    rows: Records


class Heap(NamedTuple):
    pool: Floats
    """One stored box in each row."""
    keys: Floats
    slots: NDArray[np.int64]
    """A binary heap of the open boxes' keys and rows in `pool`. The rows after it are free."""


def empty_box(users: int, rows: int) -> Box:
    return Box(np.zeros(users, USER), np.zeros(rows, ROW))


def empty_heap(users: int, rows: int, quota: int) -> Heap:
    width = USERS + 3 * users + rows
    capacity = min(POOL_BYTES // (8 * width), 4 * (quota + users + rows + 2))
    return Heap(
        np.empty((capacity, width)), np.empty(capacity), np.arange(capacity, dtype=np.int64)
    )


@borrower
def push(heap: Heap, size: int, box: Box, bound: float, case: int, key: float) -> int:
    """Store the part of `box` from `new_low` to `new_high`, and return the new size."""
    pool, keys, slots = heap
    slot, place, users = slots[size], size, len(box.users)
    pool[slot, BOUND], pool[slot, CASE] = bound, case
    for j in range(users):
        user, at = box.users[j], USERS + 3 * j
        pool[slot, at], pool[slot, at + 1] = user.new_low, user.new_high
        pool[slot, at + 2] = user.blend
    for i in range(len(box.rows)):
        pool[slot, USERS + 3 * users + i] = box.rows[i].toll
    while place > 0 and keys[(place - 1) // 2] < key:
        parent = (place - 1) // 2
        keys[place], slots[place], place = keys[parent], slots[parent], parent
    keys[place], slots[place] = key, slot
    return size + 1


@borrower
def pop(heap: Heap, size: int, box: Box) -> tuple[float, int]:
    """Move the box with the highest key into `box`, and return its bound and its case."""
    pool, keys, slots = heap
    first, last, place, users = slots[0], size - 1, 0, len(box.users)
    slot, key = slots[last], keys[last]
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += child + 1 < last and keys[child + 1] > keys[child]
        if keys[child] <= key:
            break
        keys[place], slots[place], place = keys[child], slots[child], child
    keys[place], slots[place] = key, slot
    slots[last] = first
    for j in range(users):
        user, at = box.users[j], USERS + 3 * j
        user.low, user.high, user.blend = pool[first, at], pool[first, at + 1], pool[first, at + 2]
        user.new_low, user.new_high, user.point = user.low, user.high, user.low
    for i in range(len(box.rows)):
        box.rows[i].toll = pool[first, USERS + 3 * users + i]
    return pool[first, BOUND], int(pool[first, CASE])
