"""How often the audit's convention checks catch a simulated mistake, and how often they cry wolf.

    python benchmarks/audit_conventions.py [--trials 10] [--samples 1000] [--seed 0]

Each policy chooses its powers on the true channels. The files are then declared rightly, or with
one mistake. Mistakes in the powers are left out as harmless where they change the mean rate by
less than 0.1%, as with the root of on/off powers.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch

from powerproof.numerics import channels, formulas, solvers
from powerproof.numerics.audit.checks.conventions import ConventionCheck
from powerproof.numerics.audit.checks.scales import (
    median_snr_db,
    snr_warning,
    suspect_ceiling,
    suspect_limit,
)
from powerproof.numerics.audit.problems import ROUNDING, Problem, arguments, posed
from powerproof.numerics.instances import Floats, Instances, instances
from powerproof.numerics.training.threads import one_thread

Setting = Callable[[int, np.random.Generator], Instances]
Policy = Callable[[Problem], Floats]

UNEQUAL = np.geomspace(0.2, 5, 6)
SETTINGS: dict[str, Setting] = {
    "weak": lambda n, rng: instances(channels.rayleigh(10, n, seed=rng)),
    "strong": lambda n, rng: instances(channels.rayleigh(10, n, seed=rng, cross_amplitude=10)),
    "20 dB": lambda n, rng: instances(channels.rayleigh(7, n, seed=rng), noise=0.01),
    "d2d": lambda n, rng: instances(
        channels.device_to_device(10, n, seed=rng, side=200, fading=True),
        channels.D2D_NOISE,
        channels.D2D_P_MAX,
    ),
    # Gains of this factor have nearly the law of Rayleigh amplitudes.
    "rician": lambda n, rng: instances(channels.rician(5, n, seed=rng, k_factor=5.5), noise=0.5),
    # The transpose of these is a differently distributed problem, which tempts a false alarm.
    "unequal": lambda n, rng: instances(
        channels.rayleigh(6, n, seed=rng) * UNEQUAL, noise=0.1, weights=UNEQUAL[::-1] ** 0.3
    ),
}

EXPECTED = {
    "transposed": "transposed",
    "amplitudes as gains": "squared_gains",
    "gains as amplitudes": "root_gains",
    "sqrt(p) as p": "squared_powers",
    "p as sqrt(p)": "root_powers",
    "shuffled": "unrelated",
}


def train_network(setting: Setting, rng: np.random.Generator) -> Policy:
    """A small unsupervised network. Each user sees its own gain and its strongest neighbours'."""
    torch.manual_seed(int(rng.integers(2**31)))

    def snr(batch: Instances) -> torch.Tensor:
        return torch.tensor(batch.gains * batch.p_max[:, None] / batch.noise[..., None]).float()

    def features(gains: torch.Tensor) -> torch.Tensor:
        direct, cross = formulas.split_gains(gains.log1p())
        order = direct.argsort(-1, descending=True)[:, :3]
        rows = torch.arange(len(gains))[:, None]
        leaders = direct.gather(1, order)[:, None].expand(-1, direct.shape[1], -1)
        parts = [direct[..., None], leaders, cross[rows, order].mT, cross.mT[rows, order].mT]
        return torch.cat([*parts, cross.topk(2, -1).values, cross.mT.topk(2, -1).values], -1)

    training = setting(4000, rng)
    gains, weights = snr(training), torch.tensor(training.weights[0]).float()
    inputs = features(gains)
    centre, scale = inputs.mean((0, 1)), inputs.std((0, 1))
    net = torch.nn.Sequential(torch.nn.Linear(14, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1))
    optimiser = torch.optim.Adam(net.parameters(), 1e-2)

    def shares(inputs: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(net((inputs - centre) / scale)[..., 0])

    for _ in range(1000):
        n = torch.randint(len(gains), (128,))
        rate = formulas.sum_rate(gains[n], shares(inputs[n]), 1, weights, log1p=torch.log1p)
        optimiser.zero_grad()
        (-rate.mean()).backward()
        optimiser.step()
    return lambda batch: shares(features(snr(batch))).detach().double().numpy() * batch.p_max


def policies(setting: Setting, rng: np.random.Generator) -> dict[str, Policy]:
    def solver(name: str, **settings: float) -> Policy:
        return lambda batch: getattr(solvers, name)(*arguments(batch), **settings).powers

    def threshold(batch: Instances) -> Floats:
        direct = batch.gains.diagonal(0, 1, 2)
        return (direct > np.median(direct)) * batch.p_max

    return {
        "WMMSE": solver("wmmse", tol=1e-4, max_iter=1000),
        "WMMSE, 20 steps": solver("wmmse", tol=0, max_iter=20),
        "optimum": solver("optimum", tol=0.05, time_limit=1),
        "greedy": solver("greedy"),
        "network": train_network(setting, rng),
        "threshold": threshold,
        "strongest link": solver("strongest_link"),
        "full power": solver("full_power"),
    }


def declarations(
    truth: Problem, chosen: dict[str, Floats], rng: np.random.Generator
) -> Iterator[tuple[str, str, str | None, bool]]:
    """The mistake, the policy, the suspected kind, and whether the SNR was called implausible."""

    def suspected(batch: Problem, check: ConventionCheck, powers: Floats) -> str | None:
        found = suspect_ceiling(batch, powers)
        if not found and (powers <= batch.p_max * (1 + ROUNDING)).all():
            found = check.suspect(powers) or suspect_limit(batch, powers)
        return found.kind if found else None

    for mistake, gains in (
        ("none", truth.gains),
        ("transposed", truth.gains.swapaxes(1, 2)),
        ("amplitudes as gains", np.sqrt(truth.gains)),
        ("gains as amplitudes", truth.gains**2),
    ):
        batch = replace(truth, gains=np.ascontiguousarray(gains))
        check, implausible = ConventionCheck(batch, 0), bool(snr_warning(median_snr_db(batch)))
        for name, powers in chosen.items():
            yield mistake, name, suspected(batch, check, powers), implausible
            if mistake != "none":
                continue
            for slip, read in (
                ("sqrt(p) as p", np.sqrt(powers)),
                ("p as sqrt(p)", powers**2),
                ("shuffled", rng.permutation(powers)),
            ):
                if abs(batch.merit(read).mean() / batch.merit(powers).mean() - 1) >= 1e-3:
                    yield slip, name, suspected(batch, check, read), implausible


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    # For each row, policy and mistake: trials, those named rightly, those given another name.
    counts: dict[tuple[str, str, str], np.ndarray] = defaultdict(lambda: np.zeros(3, dtype=int))
    for label, setting in SETTINGS.items():
        trained = policies(setting, rng)
        for _ in range(options.trials):
            truth = posed(setting(options.samples, rng))
            chosen = {name: policy(truth) for name, policy in trained.items()}
            for mistake, name, kind, implausible in declarations(truth, chosen, rng):
                right = kind == EXPECTED.get(mistake, "") or (implausible and "gains" in mistake)
                for row in (label, "all"):
                    counts[row, name, mistake] += (
                        1,
                        right,
                        (bool(kind) or implausible) and not right,
                    )

    print("Caught / trials, with warnings that name another mistake in brackets.\n")
    print("| Channels | Policy | False alarms |", " | ".join(EXPECTED), "|")
    print("|---" * (3 + len(EXPECTED)) + "|")
    for row in (*SETTINGS, "all"):
        for name in trained:
            trials, _, alarms = counts[row, name, "none"]
            cells = [
                f"{right}/{total}" + f" ({other})" * bool(other) if total else "harmless"
                for total, right, other in (counts[row, name, mistake] for mistake in EXPECTED)
            ]
            print(f"| {row} | {name} | {alarms}/{trials} |", " | ".join(cells), "|")


if __name__ == "__main__":
    with one_thread():
        main()
