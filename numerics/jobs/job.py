"""A call that may be made anywhere, and the key under which its result is kept."""

import dataclasses
import hashlib
import json
import time
from collections.abc import Mapping
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.jobs.fingerprint import fingerprint

Arrays: TypeAlias = dict[str, NDArray[Any]]


class Job:
    """`Job("package.module:function", **arguments)`, for a pure function that returns arrays.

    Naming the function lets a cached result be found without importing it. Arguments are JSON
    values, arrays and dataclasses of those. The result gains the entry `cpu_seconds`.
    """

    def __init__(self, function: str, /, **arguments: Any) -> None:
        self.module, _, self.name = function.partition(":")
        self.arguments = arguments
        self.key = self._key_here()

    def __call__(self) -> Arrays:
        if self._key_here() != self.key:
            raise InputError(
                f"a worker has other code or library versions for {self.name}; "
                "install the same powerproof, numpy, scipy, numba and torch on every machine"
            )
        function = getattr(import_module(self.module), self.name)
        start = time.process_time()
        result = function(**self.arguments)
        return {**result, "cpu_seconds": np.array(time.process_time() - start)}

    def _key_here(self) -> str:
        call = [self.module, self.name, fingerprint(self.module, self.name), self.arguments]
        text = json.dumps(call, default=_describe, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


def _describe(value: object) -> Mapping[str, Any]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        content = hashlib.sha256(value.tobytes()).hexdigest()
        return {"array": content, "dtype": value.dtype.str, "shape": value.shape}
    if dataclasses.is_dataclass(value):
        kind = type(value)
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"class": fingerprint(kind.__module__, kind.__name__), "fields": fields}
    raise TypeError(f"a job cannot take an argument of type {type(value).__name__}")
