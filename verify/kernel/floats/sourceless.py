"""Arrays of typed decimals in code that has no source, as under `python -` and `python -c`."""

import dis
from collections.abc import Iterator
from itertools import pairwise, takewhile
from types import CodeType
from typing import Any

_LISTING = ("LOAD_CONST", "LOAD_SMALL_INT", "BUILD_LIST", "LIST_EXTEND")
_PREPARING = ("PRECALL", "PUSH_NULL", "EXTENDED_ARG")


def listed_entries(name: str, programs: list[CodeType]) -> list[Any]:
    """The constants of `name = np.array([...])`, if that is all that may have changed it."""
    entries: list[list[Any]] = []
    for code in (each for program in programs for each in _within(program)):
        steps = [step for step in dis.get_instructions(code) if step.opname not in _PREPARING]
        for index, step in enumerate(steps):
            if step.opcode not in dis.hasname or step.argval != name:
                continue
            if step.opname == "STORE_NAME":
                entries.append(_listed(steps[:index]))
            elif step.opname != "LOAD_GLOBAL" or _may_change_arrays(steps):
                return []
    return entries[0] if len(entries) == 1 else []


def _listed(before: list[dis.Instruction]) -> list[Any]:
    *argument, call = before
    inside = list(takewhile(lambda step: step.opname in _LISTING, reversed(argument)))
    called = [step.argval for step in argument[: len(argument) - len(inside)][-2:]]
    if (call.opname, call.arg, called) != ("CALL", 1, ["np", "array"]):
        return []
    return [step.argval for step in reversed(inside) if step.opname.startswith("LOAD")]


def _may_change_arrays(steps: list[dis.Instruction]) -> bool:
    """Whether it stores into anything, has an operator such as +=, or drops a call's result."""
    return any(
        step.opname in ("STORE_SUBSCR", "STORE_SLICE")
        or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))
        or (step.opname.startswith("CALL") and following.opname == "POP_TOP")
        for step, following in pairwise(steps)
    )


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)
