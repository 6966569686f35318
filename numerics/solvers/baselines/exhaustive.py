"""Every on/off schedule of normalised instances, with one sample in each SIMD lane."""

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import kernel
from powerproof.numerics.solvers.lanes import (
    WIDTH,
    column_views,
    lanes,
    log1p_ratio,
    where,
    workspace,
)

COLUMNS = 4


def scratch(users: int) -> Floats:
    return workspace(COLUMNS, (users + 1) * users)


@kernel
def best_schedules(
    direct: Floats, cross: Floats, weights: Floats, powers: Floats, memory: Floats
) -> None:
    """Visit the sets of active links in lexicographic order, and write the best to `powers`.

    Row d of `heard` is the interference from the first d of them: nothing is ever subtracted.
    """
    samples, users = direct.shape
    d, a, w, heard = column_views(memory, COLUMNS)
    active = np.empty(users, dtype=np.intp)
    for first in range(0, samples, WIDTH):
        for lane in range(WIDTH):
            n = min(first + lane, samples - 1)
            for k in range(users):
                d[k, lane], w[k, lane], heard[k, lane] = direct[n, k], weights[n, k], 1.0
                for j in range(users):
                    a[j * users + k, lane] = cross[n, k, j]
        best = best_set = lanes(0.0)
        depth = joins = members = 0
        while depth or joins < users:
            if joins == users:
                depth -= 1
                joins, members = active[depth] + 1, members - (1 << active[depth])
                continue
            active[depth], members = joins, members + (1 << joins)
            depth += 1
            for k in range(users):
                heard[depth * users + k] = heard[(depth - 1) * users + k] + a[joins * users + k]
            rate = lanes(0.0)
            for i in range(depth):
                k = active[i]
                rate += w[k] * log1p_ratio(d[k], heard[depth * users + k])
            better = rate > best
            best, best_set = where(better, rate, best), where(better, float(members), best_set)
            joins += 1
        for lane in range(min(WIDTH, samples - first)):
            for k in range(users):
                powers[first + lane, k] = int(best_set[lane]) >> k & 1
