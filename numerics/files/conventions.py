"""What a file cannot say about itself, and its owner must declare."""

import os
from pathlib import Path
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


def file_and_key(text: str) -> tuple[Path, str | None] | None:
    """The existing file that `FILE` or `FILE:KEY` names, and the key."""
    # A path may have colons of its own, so the longest one that exists is meant.
    ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == ":")]
    for end in ends:
        # Path.is_file would raise on text that is too long to be a name.
        if os.path.isfile(text[:end]):  # noqa: PTH113
            return Path(text[:end]), text[end + 1 :] or None
    return None
