"""Complex entries and sums of any size, where algebra must tell whether they are real."""

import numpy as np
import pytest

from powerproof.verify import StatementError, array, det, log, positive_definite, size, total
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.instances import instance
from powerproof.verify.kernel.stating import state
from powerproof.verify.kernel.truth import truth_at

OVER = {"K": size(2), "h": array("K", "complex"), "H": array(("K", 2), "complex")}
POINT = {"h": [1j, 1 + 1j], "H": [[1, 1j], [2j, 3]]}


def truth(function):
    statement = instance(state(function, function, OVER, {}, None, {})[""], {"K": 2})
    return truth_at(statement.formula, statement.domain.point(POINT))


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda K, h, H: (2 / h).sum() == 1 - 3j, True),
        (lambda K, h, H: 5 / h.sum() == 1 + 2j, False),
        (lambda K, h, H: det(H[:2]) == 5, True),
        (lambda K, h, H: log(h.conj() @ (2 * h)) == log(6), True),
        (lambda K, h, H: h.sum() + h.sum().conj() <= 2, True),
        (lambda K, h, H: positive_definite(H.conj().T @ H), True),
        (lambda K, h, H: positive_definite(H.T @ H), False),
        (lambda K, h, H: total(lambda k: 1 + 1j / k - 1j / k, K) >= 0, None),
    ],
)
def test_they_can_be_divided_and_put_in_order_where_they_are_real(function, expected):
    assert truth(function) is expected


@pytest.mark.parametrize(
    "function",
    [
        lambda K, h, H: h @ h >= 0,
        lambda K, h, H: h[0] - h[1] >= 0,
        lambda K, h, H: h.sum() - h[:-1].sum() >= 0,
        lambda K, h, H: total(lambda j: total(lambda k: h[j] - h[k], j), K) >= 0,
    ],
)
def test_a_complex_one_has_no_order(function):
    with pytest.raises(StatementError, match="take real"):
        truth(function)


def test_a_change_to_a_row_is_not_lost_in_silence():
    with pytest.raises(ValueError, match="read-only"):
        declare(OVER)[1]["H"][0][0] = 0


def test_a_product_that_numpy_takes_along_an_axis_names_the_remedy():
    with pytest.raises(StatementError, match="use @"):
        truth(lambda K, h, H: np.vecdot(h, h) == 1)
