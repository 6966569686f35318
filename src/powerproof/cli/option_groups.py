"""Options that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer one option for each field of a dataclass parameter, and pass the whole group.

    typer reads only a function's own signature. Every option of a group needs a default.
    """
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def grouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for each in own
        for parameter in (fields[each.name].values() if each.name in groups else [each])
    ]
    grouped.__dict__["__signature__"] = inspect.Signature(flat)
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped
