"""Training steps per second of the paper's network, against a plain torch loop, on one thread.

    python benchmarks/training.py

Both sides draw batches from the same 20,000 samples and use the same loss and optimiser. They
alternate, and each keeps its best round, so that other load on the machine affects both alike.
"""

import math
import time
from itertools import count, pairwise

import numpy as np
import torch
from torch import nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.architectures import DenseNetwork, paper_widths
from powerproof.numerics.learners.recipe import Recipe
from powerproof.numerics.learners.scenarios import Draw, Scenario
from powerproof.numerics.learners.steps import Trainer
from powerproof.numerics.learners.validation import Validation
from powerproof.numerics.training.threads import one_thread

SAMPLES, BATCH, FEW_LABELS, ROUNDS = 20_000, 200, 400, 7


def plain_loop(method, samples, labels):
    users = labels.shape[1]
    sizes = (users * users, *paper_widths(users))
    layers = [(nn.Linear(m, n), nn.BatchNorm1d(n), nn.ReLU()) for m, n in pairwise(sizes)]
    hidden = (module for layer in layers for module in layer)
    network = nn.Sequential(nn.Flatten(), *hidden, nn.Linear(sizes[-1], users), nn.Sigmoid())
    optimiser = torch.optim.RMSprop(network.parameters(), lr=1e-3)
    amplitudes, labels = torch.tensor(samples.amplitudes), torch.tensor(labels)

    def step():
        rows = torch.randint(SAMPLES, (BATCH,))
        batch = amplitudes[rows]
        powers = network(torch.cat([batch, amplitudes[:FEW_LABELS]]) if method == "ssl" else batch)
        if method == "sl":
            loss = (powers - labels[rows]).square().sum()
        else:
            nats = formulas.sum_rate(batch.square(), powers[:BATCH], log1p=torch.log1p)
            loss = -nats.sum() / math.log(2)
        if method == "ssl":
            loss = loss + (powers[BATCH:] - labels[:FEW_LABELS]).square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    return step


def our_loop(method, samples, labels):
    labelled = SAMPLES if method == "sl" else FEW_LABELS
    trainer = Trainer(
        DenseNetwork(labels.shape[1]),
        Recipe(method=method, learning_rate=1e-3),
        unlabelled=samples,
        labelled=samples[:labelled],
        labels=labels[:labelled],
        validation=Validation(samples[:0]),
    )
    indices = count()
    return lambda: trainer.step(next(indices))


def products_alone(method, samples, labels):
    """Only the matrix products that any single-precision step must make."""
    rows, users = BATCH + FEW_LABELS * (method == "ssl"), labels.shape[1]
    sizes = (users * users, *paper_widths(users), users)
    values = [np.ones((rows, size), np.float32) for size in sizes]
    outputs = [np.empty_like(value) for value in values]
    matrices = [np.ones((2, n, m), np.float32) for m, n in pairwise(sizes)]

    def step():
        for i, (matrix, slope) in enumerate(matrices):
            np.matmul(values[i], matrix.T, out=outputs[i + 1])
            np.matmul(values[i + 1].T, values[i], out=slope)
            if i:
                np.matmul(values[i + 1], matrix, out=outputs[i])

    return step


def milliseconds(step, steps):
    start = time.process_time()
    for _ in range(steps):
        step()
    return 1000 * (time.process_time() - start) / steps


def main():
    print("| K | Learner | Plain torch, ms | Ours, ms | Speed-up | Matrix products alone, ms |")
    print("|---|---|---|---|---|---|")
    for users in (5, 10, 20):
        samples = Draw(Scenario(users, "strong"), "labelled", 0, SAMPLES).samples()
        labels = np.eye(users, dtype=np.float32)[samples.amplitudes.diagonal(0, 1, 2).argmax(1)]
        for method in ("sl", "ul", "ssl"):
            loops = [
                make(method, samples, labels) for make in (plain_loop, our_loop, products_alone)
            ]
            steps = 8 if users == 20 else 40
            rounds = [[milliseconds(loop, steps) for loop in loops] for _ in range(ROUNDS)]
            plain, ours, floor = np.min(rounds, axis=0)
            cells = f"{plain:.2f} | {ours:.2f} | {plain / ours:.1f}x | {floor:.2f}"
            print(f"| {users} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    with one_thread():
        main()
