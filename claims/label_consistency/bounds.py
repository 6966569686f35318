"""The proof of Claim 4: two upper bounds on the loss after one step, and their order."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import scoped
from powerproof.claims._song.samples import ANY_NETWORK, NETWORKS, Sample, distance
from powerproof.claims.label_consistency.datasets import (
    CLAIM_4,
    CONSISTENT,
    a_matrix,
    datasets,
    floor,
    random_networks,
)
from powerproof.claims.label_consistency.lemma import NO_ZEROS, SMALL, lemma_4
from powerproof.claims.pyramidal_convergence.lemmas import lemma_2
from powerproof.claims.pyramidal_convergence.smoothness import lemma_3_along_segment
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import squared_norm, train
from powerproof.numerics.networks.kronecker import vec
from powerproof.numerics.networks.smoothness import Bounds
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    array,
    at_most,
    claim,
    coq_theorem,
    for_all,
    holds_on,
    implies,
    maximum,
    named,
    special_case,
)

FACTORS = {"eta": UNIT, "least": UNIT, "eps": NON_NEGATIVE, "eps2": NON_NEGATIVE}
"""The step, the least non-zero eigenvalue, and the clashing loss's null part and total."""


def proper(eta: Term, least: Term, eps: Term, eps2: Term) -> Any:
    return (eta > 0) & (least > 0) & (eps > 0) & (eps <= eps2)


@claim(
    title="the supervised gradient is Lipschitz on bounded weights",
    source="Song, Step 1 of the proof of Claim 4, (58)",
    origin="paper",
    depends_on=[lemma_2],
    faults={"constant 10,000 times too small": {"tighten": 10_000}},
    reading=r"The paper leaves $Q_0$ open, and so does the theorem. The cross-check takes "
    r"$2 C_1^2 + 2 C_2 \|f_L - y\|$, by the split in (46), and bounds the last factor by (39). "
    "Like (42), that is loose by orders of magnitude.",
)
def gradient_is_lipschitz(*, tighten: int = 1) -> Stated:
    r"""$\|\nabla f_{sup}(\Theta^a) - \nabla f_{sup}(\Theta^b)\| \le
    Q_0 \|\Theta^a - \Theta^b\|$, for all weights in a ball. $Q_0$ depends only on the data, the
    network and the radius.
    """

    def holds(x: Sample) -> Any:
        """(58) holds for a pair of nearby weights."""
        problem, (a, b, bounds, apart) = x.supervised(), x.pair(1e-2)
        change = distance(problem.gradient(a), problem.gradient(b))
        limit = bounds.supervised_lipschitz(problem.labels) * apart
        return at_most(tighten * change, limit, tolerance=0)

    checks = {"on random networks": holds_on(random_networks(), holds, examples=40, scope=NETWORKS)}
    return coq_theorem(CLAIM_4, "gradient_is_lipschitz", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="with the rank that its proof assumes, the one-step bound is better for consistent "
    "labels",
    source="Song, Claim 4, (59)-(66)",
    part_of="Claim 4",
    origin="paper",
    headline=True,
    depends_on=[lemma_4, gradient_is_lipschitz, lemma_3_along_segment],
    faults={"clash counted in favour": {"clash": -1}, "decrease 100 times larger": {"boost": 100}},
    reading=r"We take the proof's own $\beta$ and $\beta'$, since that some such pair exists says "
    "nothing (`some_factors_exist`). These are upper bounds: their order does not order the losses "
    "(`decreases_faster`). The proof takes $A_0$ to have rank (N - 1) K, and we make that a "
    "hypothesis (`generic_rank`), in the form of a lower bound on the other eigenvalues. It takes "
    r"the labels to differ for one user; our $\epsilon$ sums (64) over the users. The bound 1 on "
    "the eigenvalues is not needed.",
)
def bound_ordering(*, clash: int = 1, boost: int = 1) -> Stated:
    r"""Let $\lambda > 0$, and let $\|A_0 r\|^2 \ge \lambda \|r\|^2$ for each $r$ that is the same
    on the two equal samples. Under Assumption 2, one small step multiplies the loss by at most
    $\beta = 1 - \eta \lambda/2$ for consistent labels, and by at most
    $\beta' = \beta + (1 - \beta) \epsilon/\epsilon_2$ for clashing ones, and $\beta < \beta'$. Here
    $\epsilon$ is half the squared distance between the clashing labels, $\epsilon_2$ their loss.
    """

    def factors(eta: Any, least: Any, eps: Any, eps2: Any) -> tuple[Any, Any]:
        beta = 1 - boost * eta * least / 2
        return beta, beta + clash * (1 - beta) * eps / eps2

    def ordered(eta: Term, least: Term, eps: Term, eps2: Term) -> Formula:
        beta, beta_prime = factors(eta, least, eps, eps2)
        as_in_66 = beta * (1 - eps / eps2 + eps / (eps2 * beta))
        return implies(
            proper(eta, least, eps, eps2),
            (beta > 0)
            & (beta < beta_prime)
            & (beta_prime <= 1)
            & (beta_prime == as_in_66)
            & (beta_prime * eps2 == eps + beta * (eps2 - eps)),
        )

    def on_networks(x: Sample) -> Any:
        """One torch step of size 1 / Q0 keeps each loss ratio under its own factor."""
        data, radius = datasets(x), 0.1
        problems = data.consistent, data.clashing
        bounds = Bounds.around(data.clashing.amplitudes, data.start, radius, x.activation.beta)
        eta = 1 / max(bounds.supervised_lipschitz(problem.labels) for problem in problems)
        paths = [train(problem, data.start, eta, 1) for problem in problems]
        least = data.eigenvalues[x.widths[-1]]
        if eta * least < 1e-12 or any(eta**2 * p.squared_gradients[0] > radius**2 for p in paths):
            return None
        betas = factors(eta, least, floor(data.clashing), paths[1].losses[0])
        ratios = [path.losses[1] / path.losses[0] for path in paths]
        return [at_most(ratios, betas, tolerance=1e-14), bool(betas[0] < betas[1])]

    checks = {
        "both bounds, with the proof's step": holds_on(
            random_networks(), on_networks, examples=60, scope=NETWORKS
        ),
        "the order of the two factors": for_all(
            FACTORS, ordered, scope="all steps and eigenvalues up to 1"
        ),
    }
    return coq_theorem(CLAIM_4, "bound_ordering", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    over={"before": array(2, NON_NEGATIVE), "after": array(2, NON_NEGATIVE)},
    title="some pair of factors in that order always exists",
    source="Song, Claim 4",
    faults={"equal factors": {"gap": 0}},
    reading="Read literally, Claim 4 is true of any two training runs, in either order, so it says "
    "nothing about labels.",
)
def some_factors_exist(before: Array, after: Array, *, gap: int = 1) -> Stated:
    r"""For any two positive losses, and any losses after one step, there are $0 < \beta < \beta'$
    that bound the two ratios.
    """
    beta = maximum(after / before) + 1
    return scoped(
        implies(
            (before[0] > 0) & (before[1] > 0),
            (beta > 0)
            & (beta < beta + gap)
            & (after[0] <= beta * before[0])
            & (after[1] <= (beta + gap) * before[1]),
        ),
        "any two runs",
    )


def both_sides_of_59(w1: Array, w2: Array, w3: Array) -> tuple[Term, Term]:
    weights = [w1, w2, w3]
    error = vec(CONSISTENT.powers(weights) - CONSISTENT.labels)
    return (
        named("squared gradient in layer 2", squared_norm([CONSISTENT.gradient(weights)[1]])),
        named("quadratic form", squared_norm([a_matrix(CONSISTENT, weights) @ error])),
    )


@claim(
    title="steps (59)(iv) and (62) hold with their factors mended",
    source="Song, (59) and (62)",
    depends_on=[lemma_4],
    faults={"factor 2 for 4": {"factor": 2}},
)
def quadratic_form(*, factor: int = 4) -> Stated:
    r"""With $r = f_L^0 - y$, the squared gradient in $W_2$ is $4 r^T A_0^T A_0 r$, so (59) holds as
    an inequality. In the eigenvectors of $A_0^T A_0$, its last line is the sum in (62) without 1/2.
    """

    def gradient(w1: Array, w2: Array, w3: Array) -> Any:
        squared, form = both_sides_of_59(w1, w2, w3)
        return squared == factor * form

    def spectral(r: Array, values: Array, turn: Term, eta: Term) -> Any:
        form, by_eigenvector = both_sides_of_62(r, values, turn, eta)
        return form == by_eigenvector

    return {
        "(59)(iv)": special_case(for_all(SMALL, gradient), "widths 4-2-2-2, identity activation"),
        "(62)": special_case(for_all(SPECTRUM, spectral), "two outputs"),
    }


@claim(
    over=NO_ZEROS,
    title="step (iv) of (59) is an equality",
    source="Song, (59)",
    origin="paper",
    expect="refuted",
    repaired_by=quadratic_form,
    reading="The loss is (3), without a factor 1/2. With that factor (iv) would be an equality, "
    "and (62) would have its 1/2 (`spurious_half`), so the two probably have one cause. The bound "
    "in (59) survives.",
    erratum="(59)(iv) and (62) fit a loss with a factor 1/2, which (3) does not have. Make (iv) an "
    "inequality, and remove the leading 1/2 from each line of (62) after the first.",
    grade="misprint",
    by_hand=r"The gradient of (3) in the outputs is $2 (f_L^0 - y)$. So by (55) the squared "
    r"gradient in $W_2$ is $4 (f_L^0 - y)^T A_0^T A_0 (f_L^0 - y)$.",
)
def missing_factor_4(w1: Array, w2: Array, w3: Array) -> Stated:
    r"""The squared gradient in $W_2$ equals $(f_L^0 - y)^T A_0^T A_0 (f_L^0 - y)$."""
    squared, form = both_sides_of_59(w1, w2, w3)
    return scoped(squared == form, "two copies of one channel, widths 4-2-2-2")


SPECTRUM = {"r": array(2, REAL), "values": array(2, UNIT), "turn": (-1, 1), "eta": UNIT}


def both_sides_of_62(r: Array, values: Array, turn: Term, eta: Term) -> tuple[Term, Term]:
    """For any orthonormal eigenvectors in the plane, given by the tangent of half their angle."""
    vectors = np.array([[1 - turn**2, -2 * turn], [2 * turn, 1 - turn**2]]) / (1 + turn**2)
    form = r @ r - eta / 2 * (r @ (vectors * values) @ vectors.T @ r)
    by_eigenvector = (r @ vectors) ** 2 @ (1 - eta / 2 * values)
    return named("quadratic form", form), named("sum over eigenvectors", by_eigenvector)


@claim(
    over=SPECTRUM | {"values": array(2, ("1/2", 1)), "eta": ("1/100", "1/10")},
    title="the spectral sum (62) has a factor 1/2",
    source="Song, (62)",
    origin="paper",
    expect="refuted",
    repaired_by=quadratic_form,
    reading="This is probably the same slip as `missing_factor_4`, whose erratum covers both. (65) "
    "and (66) use (62) without the 1/2, so nothing later depends on it.",
)
def spurious_half(r: Array, values: Array, turn: Term, eta: Term) -> Stated:
    r"""$r^T (I - \eta A_0^T A_0/2) r = \frac{1}{2} \sum_i (v_i^T r)^2 (1 - \eta \lambda_i/2)$."""
    form, by_eigenvector = both_sides_of_62(r, values, turn, eta)
    return scoped(form == by_eigenvector / 2, "two outputs")


@claim(
    over=FACTORS | {"eta": (0, "1/100"), "least": ("1/10", "1/2")},
    title=r"the factors are in order, with $\beta'$ as our copy defines it after (66)",
    source="Our copy of Song, after (66)",
    expect="refuted",
    repaired_by=bound_ordering,
    reading="Our copy was read by OCR and may be damaged here, so this is a question and not a "
    "finding.",
    symbols={"least": r"\lambda", "eps": r"\epsilon", "eps2": r"\epsilon_2"},
    erratum=r"Should the definition of $\beta'$ start with $1 - \eta \lambda/2$, as (66) does? Our "
    r"copy has $1 - \lambda$, where $\lambda$ is the least non-zero eigenvalue.",
    grade="question",
    by_hand=r"With $\eta = 1/100$, $\lambda = 1/2$ and $\epsilon = \epsilon_2$, our copy gives "
    r"$\beta = 399/400$ and $\beta' = 200/399$, which is smaller.",
)
def beta_prime_as_printed(eta: Term, least: Term, eps: Term, eps2: Term) -> Stated:
    r"""$\beta < (1 - \lambda)(1 - \epsilon/\epsilon_2 + \epsilon/(\epsilon_2 \beta))$."""
    beta = 1 - eta * least / 2
    printed = (1 - least) * (1 - eps / eps2 + eps / (eps2 * beta))
    return scoped(implies(proper(eta, least, eps, eps2), beta < printed), "steps up to 1/100")


@claim(
    over={"outputs": array(2, UNIT)},
    title="the residual has no part along the other eigenvectors, as our copy of (64) has it",
    source="Our copy of Song, the second line of (64)",
    expect="refuted",
    repaired_by=bound_ordering,
    reading="Our copy was read by OCR and may be damaged here, so this is a question and not a "
    "finding. The two equal samples have the labels (0, 1) and (1, 1), which differ for one user "
    "as the proof supposes.",
    erratum=r"Should the second line of (64) end at $i = n_L$, and the minimum in (65) and (66) "
    r"start at $i = n_L + 1$? Our copy has $N n_L$ for $n_L$ in each.",
    grade="question",
    by_hand=r"Take $K = N = 2$, the labels $(0, 1)$ and $(1, 1)$, and outputs of $0$. The terms "
    r"for all $N n_L$ eigenvectors add up to the loss, $3$, and the first is $\epsilon = 1/2$. So "
    "the others are not all $0$.",
)
def index_range_as_printed(outputs: Array) -> Stated:
    r"""$f_L^0 - y'$ is orthogonal to $v_2$ to $v_{N n_L}$: it is a multiple of $v_1$.

    Both samples get the same `outputs`.
    """
    residual = vec(np.array([outputs, outputs]) - np.array([[0, 1], [1, 1]]))
    along_v1 = np.array([1, -1, 0, 0]) * (residual[0] - residual[1]) / 2
    rest = named("squared part off the first eigenvector", squared_norm([residual - along_v1]))
    return scoped(rest == 0, "K = 2, N = 2")
