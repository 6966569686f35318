"""Powers as training labels: their quality, their clashes, and the loss that cannot be removed.

A model that gives one output for a group of samples does best with the mean of their labels, and
is left with the spread about that mean. That spread is the loss floor.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.audit.phrases import percent
from powerproof.numerics.audit.problems import (
    NEAR_BEST,
    Problem,
    Scored,
    arguments,
    divide,
    fractions,
)
from powerproof.numerics.audit.yardsticks import BracketedOptimum
from powerproof.numerics.instances import Floats
from powerproof.plurals import counted

NEAR_IDENTICAL = 0.05
"""The relative Euclidean distance between two channels' matrices of log(1 + SNR)."""

CLASH = 0.5
"""Labels clash when some user's differ by more than this share of its limit."""

PROJECTED_DIMENSIONS = 6
NEIGHBOURS = 4
CLASHES_LISTED = 5

Groups = NDArray[np.intp]
"""For each sample, the index of the sample that stands for its group."""


@dataclass(frozen=True)
class Labels:
    certified_good: float
    """The share of labels that are within 1% of the upper bound."""
    certified_poor: float
    """The share that are more than 1% below the best point found."""
    near_identical_samples: int
    clashing_groups: int
    clashes: list[list[int]]
    """The samples in the first few of those groups."""
    loss_floor: float
    """Mean squared error in p / p_max, per user and sample, that identical channels force."""
    smooth_loss_floor: float
    """The same for a model that also cannot tell near-identical channels apart."""

    def sentences(self) -> list[str]:
        quality = (
            f"As labels, {percent(self.certified_good)} are certified within 1% of the optimum, "
            f"and {percent(self.certified_poor)} are certainly more than 1% below it."
        )
        if not self.near_identical_samples:
            return [quality, "No two channels were found near-identical, so no loss floor follows."]
        examples = "; ".join(" and ".join(map(str, group)) for group in self.clashes)
        return [
            quality,
            f"{counted(self.near_identical_samples, 'sample')} have a near-identical channel, and "
            f"labels clash in {counted(self.clashing_groups, 'group')} of them"
            + (f" (such as samples {examples})." if examples else "."),
            f"No model's mean squared error in p / p_max can fall below {self.loss_floor:.3g}, "
            f"nor below {self.smooth_loss_floor:.3g} if it gives each group one output.",
        ]


def examine_labels(problem: Problem, labels: Scored, optimum: BracketedOptimum) -> Labels:
    shares = fractions(problem, labels.powers)
    identical = _identical(problem)
    near = _pair_up(_features(problem), identical)
    highest, lowest = shares.copy(), shares.copy()
    np.maximum.at(highest, near, shares)
    np.minimum.at(lowest, near, shares)
    spread = highest - lowest
    clashing = np.flatnonzero(spread.max(-1) > CLASH)

    def furthest_apart(group: int) -> list[int]:
        members = np.flatnonzero(near == group)
        column = shares[members, spread[group].argmax()]
        return sorted(problem.numbers[members[[column.argmin(), column.argmax()]]].tolist())

    return Labels(
        certified_good=float((labels.merit >= (1 - NEAR_BEST) * optimum.upper).mean()),
        certified_poor=float((labels.merit < (1 - NEAR_BEST) * optimum.best.merit).mean()),
        near_identical_samples=int((np.bincount(near)[near] > 1).sum()),
        clashing_groups=len(clashing),
        clashes=[furthest_apart(group) for group in clashing[:CLASHES_LISTED]],
        loss_floor=_loss_floor(shares, identical),
        smooth_loss_floor=_loss_floor(shares, near),
    )


def _loss_floor(labels: Floats, groups: Groups) -> float:
    # Measured from a member of the group, so that equal labels give exactly zero.
    offsets = labels - labels[groups]
    sums = np.zeros(labels.shape)
    np.add.at(sums, groups, offsets)
    return float(np.mean((offsets - sums[groups] / np.bincount(groups)[groups, None]) ** 2))


def _identical(problem: Problem) -> Groups:
    parts = *arguments(problem), problem.objective.minimum_rates(problem.noise.shape)
    rows = np.hstack([array.reshape(problem.samples, -1) for array in parts])
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(row.tobytes(), n) for n, row in enumerate(rows)])


def _features(problem: Problem) -> Floats:
    """What a sample's problem depends on, on the scale of rates and free of units."""
    snr = problem.gains * problem.p_max[:, None, :] / problem.noise[:, :, None]
    weights = divide(problem.weights, problem.weights.max(-1, keepdims=True))
    links = (np.log1p(snr) * weights[:, :, None]).reshape(problem.samples, -1)
    if problem.objective.min_rate is None:
        return np.asarray(links)
    return np.hstack([links, problem.objective.minimum_rates(problem.noise.shape)])


def _pair_up(features: Floats, identical: Groups) -> Groups:
    """Merge groups in pairs, closest first. A pair that the search misses only lowers the floor."""
    from scipy.spatial import KDTree

    leaders = np.unique(identical)
    points = features[leaders]
    lengths = np.linalg.norm(points, axis=1)
    # A tree is no help in K^2 dimensions, and a projection keeps close points close.
    directions = np.random.default_rng(0).standard_normal((points.shape[1], PROJECTED_DIMENSIONS))
    projected = points @ np.linalg.qr(directions)[0]
    _, neighbours = KDTree(projected).query(projected, k=range(1, NEIGHBOURS + 2), eps=0.5)

    pairs: list[tuple[float, int, int]] = []
    for candidates in neighbours.T:
        ones = np.flatnonzero((candidates < len(points)) & (candidates != np.arange(len(points))))
        others = candidates[ones]
        apart = np.linalg.norm(points[ones] - points[others], axis=1)
        distance = divide(apart, np.maximum(lengths[ones], lengths[others]))
        close = distance <= NEAR_IDENTICAL
        pairs += zip(distance[close], leaders[ones[close]], leaders[others[close]], strict=True)

    merged, taken = np.arange(len(features)), set()
    for _, one, other in sorted(pairs):
        if one not in taken and other not in taken:
            taken |= {one, other}
            merged[max(one, other)] = min(one, other)
    return merged[identical]
