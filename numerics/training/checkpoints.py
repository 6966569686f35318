"""Tensors and a JSON record in one safetensors file, so that loading runs no stored code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import safetensors
import safetensors.torch
import torch

from powerproof.errors import InputError
from powerproof.formats import require_readable

FORMAT = 1

Tensors: TypeAlias = dict[str, torch.Tensor]


def tensor_file(kind: str, tensors: Tensors, record: Mapping[str, Any]) -> bytes:
    """The content of a file of the given kind ("checkpoint", "policy")."""
    # Copies, because safetensors refuses tensors that share memory.
    separate = {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}
    header = json.dumps({"format": FORMAT, "kind": kind, "record": record})
    return safetensors.torch.save(separate, {"powerproof": header})


def load_tensors(path: Path, kind: str) -> tuple[Tensors, dict[str, Any]]:
    """Read a `tensor_file`, onto the CPU."""
    if not path.is_file():
        raise InputError(f"there is no {kind} at {path}")
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["powerproof"])
            version, found, record = int(header["format"]), header["kind"], dict(header["record"])
            tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is damaged, or is not a powerproof {kind}") from None
    require_readable(path, version, FORMAT)
    if found != kind:
        raise InputError(f"{path} holds a {found}, not a {kind}")
    return tensors, record


def prefixed(prefix: str, tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {f"{prefix}.{name}": value for name, value in tensors.items()}


def under(prefix: str, tensors: Mapping[str, torch.Tensor]) -> Tensors:
    """The inverse of `prefixed`, dropping every other entry."""
    start = f"{prefix}."
    return {name.removeprefix(start): v for name, v in tensors.items() if name.startswith(start)}


def optimiser_state(optimiser: torch.optim.Optimizer) -> Tensors:
    """The running averages and step counts of a torch optimiser."""
    return {
        f"{parameter}.{name}": value
        for parameter, entries in optimiser.state_dict()["state"].items()
        for name, value in entries.items()
    }


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: Tensors) -> None:
    parameters = {name.partition(".")[0] for name in tensors}
    state = {int(parameter): under(parameter, tensors) for parameter in parameters}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
