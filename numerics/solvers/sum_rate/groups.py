"""Bounding a large network by groups of its links.

Leaving out the interference between groups raises every rate. So the optimum is at most the sum of
the groups' own optima, whatever the groups are. It is close to that sum if they are far apart.
"""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.solvers.compiled import kernel
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.sum_rate.brackets import Brackets, Samples
from powerproof.numerics.solvers.threads import run_in_chunks

SHUFFLES = 4
GROUP_TOLERANCE = 0.003
"""As a share of the rate. Time is better spent on larger groups than on closer bounds."""
SMALLEST_GROUP = 5
WORTHWHILE = 0.7
"""Groups are searched only if their best points leave at most this share of the present gap."""


def affordable_groups(users: int, boxes: float, *, on_off: bool) -> int:
    """The fewest groups that this many boxes can bound about as closely as splitting loses.

    The largest size grows by a fixed number of links each time that a group's boxes double. The
    figures were measured on device-to-device gains, and affect only how close the bound is.
    """
    at_1000_boxes, per_doubling = (25, 4.0) if on_off else (10, 1.25)
    for count in range(1, users):
        largest = at_1000_boxes + per_doubling * math.log2(max(boxes / count, 1) / 1000)
        if users / count <= max(largest, SMALLEST_GROUP):
            return count
    return 1


def bound_by_groups(
    brackets: Brackets,
    samples: Samples,
    count: int,
    deadline: float,
    narrow: Callable[[Brackets, float], None],
) -> Samples:
    """Split each sample into `count` groups, and let `narrow` work on those until `deadline`.

    Returns the samples for which that seemed worthwhile.
    """

    def in_time() -> bool:
        return time.monotonic() < deadline

    def add_up(values: Floats, uppers: Floats) -> None:
        brackets.accept(samples, uppers.reshape(-1, count).sum(-1) * (1 + brackets.margin))

    batch = _split(brackets, samples, count, in_time)
    gaps = (brackets.upper - brackets.rate)[samples]
    tol = max(brackets.tol, GROUP_TOLERANCE * float(np.median(brackets.rate[samples]))) / count
    groups = Search(batch, brackets.objective, tol, None, lambda _: brackets.advance(0), add_up)
    try:
        inner = Brackets(groups)
        inner.start(bound_roots=True, keep_going=in_time)
        lost = groups.value.reshape(-1, count).sum(-1) - brackets.rate[samples]
        worthwhile = lost < WORTHWHILE * gaps
        groups.finished[:] = np.repeat(~worthwhile, count)
        if in_time():
            narrow(inner, deadline)
        return np.compress(worthwhile, samples)
    finally:
        add_up(groups.value, groups.upper)
        brackets.boxes[samples] += groups.iterations.reshape(-1, count).sum(-1)


def _split(
    brackets: Brackets, samples: Samples, count: int, keep_going: Callable[[], bool]
) -> Instances:
    """`count` instances for each sample. Smaller groups are filled up with a link of weight 0."""
    batch, users = brackets.batch, brackets.batch.users
    size, rng = -(-users // count), np.random.default_rng(0)
    starts = np.stack([rng.permutation(users) % count for _ in range(SHUFFLES)])
    labels = np.tile(starts[0], (len(samples), 1))

    def task(chunk: slice) -> Iterator[int]:
        if keep_going():
            loudness = np.log1p(brackets.problem(samples[chunk]).cross)
            cluster(loudness + loudness.transpose(0, 2, 1), starts, labels[chunk])
        yield 0

    run_in_chunks(task, len(samples), users, brackets.advance)
    real = np.arange(size) < np.bincount(starts[0])[:, None]
    members = np.zeros((len(samples), count, size), dtype=np.intp)
    members[:, real] = np.argsort(labels, axis=-1)
    links, rows = members.reshape(-1, size), np.repeat(samples, count)[:, None]
    return Instances(
        gains=batch.gains[rows[:, :, None], links[:, :, None], links[:, None, :]],
        noise=batch.noise[rows, links],
        p_max=batch.p_max[rows, links],
        weights=batch.weights[rows, links] * np.tile(real, (len(samples), 1)),
        single=False,
    )


@kernel
def cluster(ties: Floats, starts: NDArray[np.intp], labels: NDArray[np.intp]) -> None:
    """From each start, swap pairs of links while that adds to the ties within the groups."""
    users = ties.shape[1]
    label, pull = np.empty(users, dtype=np.intp), np.empty((users, users))
    for n in range(len(ties)):
        tie, best = ties[n], -1.0
        for start in starts:
            for i in range(users):
                label[i] = start[i]
                for group in range(users):
                    pull[group, i] = 0.0
            for i in range(users):
                for k in range(users):
                    pull[label[i], k] += tie[i, k]
            swapped = True
            while swapped:
                swapped = False
                for i in range(users):
                    for j in range(i):
                        here, there = label[i], label[j]
                        gained = pull[there, i] + pull[here, j] - 2 * tie[i, j]
                        if here != there and gained > pull[here, i] + pull[there, j] + 1e-6:
                            label[i], label[j], swapped = there, here, True
                            for k in range(users):
                                pull[here, k] += tie[j, k] - tie[i, k]
                                pull[there, k] += tie[i, k] - tie[j, k]
            total = 0.0
            for i in range(users):
                total += pull[label[i], i]
            if total > best:
                best = total
                for i in range(users):
                    labels[n, i] = label[i]
