"""How many threads a network gets."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from threadpoolctl import threadpool_limits
from torch import nn

PARAMETERS_WORTH_THREADS = 1_000_000


def threads_for(network: nn.Module) -> AbstractContextManager[None]:
    """One for a small network: on a busy machine its threads would mostly wait for each other."""
    size = sum(parameter.numel() for parameter in network.parameters())
    return one_thread() if size < PARAMETERS_WORTH_THREADS else nullcontext()


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums are split by thread, so a result is only repeatable at a fixed number of them."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)
