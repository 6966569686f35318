"""What a file cannot say about itself, and its owner must declare."""

from typing import Any, Literal, TypeAlias, get_args

from powerproof.errors import InputError

Quantity: TypeAlias = Literal["gain", "amplitude", "db", "loss-db"]
Layout: TypeAlias = Literal["rx-tx", "tx-rx"]
SampleAxis: TypeAlias = Literal["first", "last", "none"]
PowerQuantity: TypeAlias = Literal["power", "fraction", "amplitude", "dbm"]


def require_choice(name: str, value: str | None, choices: Any) -> None:
    """A misspelt convention must not fall through to another one."""
    if value is not None and value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")
