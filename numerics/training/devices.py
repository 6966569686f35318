"""Choosing where torch computes."""

import re

import torch

from powerproof.errors import InputError


def device_named(name: str) -> torch.device:
    """`cpu`, `cuda` or `cuda:N`, refused unless this machine has it."""
    if name == "cpu":
        return torch.device("cpu")
    match = re.fullmatch(r"cuda(?::([0-9]+))?", name)
    if match is None:
        raise InputError(f"the device must be cpu, cuda or cuda:N, not {name!r}")
    if not torch.cuda.is_available():
        raise InputError(f"device {name} needs CUDA, which torch does not find here; use cpu")
    index, count = int(match[1] or 0), torch.cuda.device_count()
    if index >= count:
        raise InputError(f"there is no device {name}: the last one is cuda:{count - 1}")
    return torch.device("cuda", index)
