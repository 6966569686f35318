"""How many threads a network gets."""

from contextlib import AbstractContextManager, nullcontext

from torch import nn

from powerproof.numerics.learners.trials import one_thread

PARAMETERS_WORTH_THREADS = 1_000_000


def threads_for(network: nn.Module) -> AbstractContextManager[None]:
    """One for a small network: on a busy machine its threads would mostly wait for each other."""
    size = sum(parameter.numel() for parameter in network.parameters())
    return one_thread() if size < PARAMETERS_WORTH_THREADS else nullcontext()
