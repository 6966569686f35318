import itertools

import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics import sum_rate
from powerproof.numerics.solvers import (
    MAX_EXHAUSTIVE_USERS,
    exhaustive_on_off,
    fplinq,
    full_power,
    greedy,
    strongest_link,
)


def best_of(schedules, gains, noise, p_max, weights):
    return schedules[sum_rate(gains, schedules * p_max, noise, weights).argmax()]


def test_full_power(draw):
    given = draw(3, 5)
    assert np.array_equal(full_power(*given).powers, given[2])


def test_strongest_link_counts_weights_noise_and_limits(draw):
    given = draw(5, 20)
    expected = [best_of(np.eye(5), *one) for one in zip(*given, strict=True)]
    assert np.array_equal(strongest_link(*given).powers, expected * given[2])


@pytest.mark.parametrize("users", [1, 2, 7])
def test_exhaustive_search_sees_every_schedule(draw, users):
    given = draw(users, 21)
    schedules = np.array(list(itertools.product([0, 1], repeat=users)))
    expected = [best_of(schedules, *one) for one in zip(*given, strict=True)]
    assert np.array_equal(exhaustive_on_off(*given).powers, expected * given[2])


def test_exhaustive_search_refuses_too_many_users():
    with pytest.raises(InputError, match=f"at most {MAX_EXHAUSTIVE_USERS} users"):
        exhaustive_on_off(np.eye(MAX_EXHAUSTIVE_USERS + 1))


def test_greedy_adds_the_most_helpful_link_while_one_helps(draw):
    given = draw(6, 20)
    for one, powers in zip(zip(*given, strict=True), greedy(*given).powers, strict=True):
        on = np.zeros(6)
        for _ in range(6):
            on = best_of(np.vstack([on, np.maximum(on, np.eye(6))]), *one)
        assert np.array_equal(powers, on * one[2])


def test_fplinq_is_the_fractional_programming_iteration(draw):
    gains, noise, p_max, weights = given = draw(6, 30)
    at_full = gains * p_max[:, None, :]
    direct, cross = at_full.diagonal(0, 1, 2), at_full * (1 - np.eye(6))
    x = np.ones(p_max.shape)
    for _ in range(100):
        heard = noise + np.einsum("nkj,nj->nk", cross, x)
        root = np.sqrt(weights * (1 + direct * x / heard) * direct)
        y = root * np.sqrt(x) / (heard + direct * x)
        cost = np.einsum("nj,njk->nk", y**2, at_full)
        x = np.minimum((y * root / cost) ** 2, 1)
    assert np.array_equal(fplinq(*given).powers, p_max * (2 * y * root > cost))
