"""Standard output and error on which printing cannot fail a run."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

# Windows reports a closed pipe as an invalid argument.
_READER_LEFT = (errno.EPIPE, errno.EINVAL)


@contextmanager
def forgiving_streams() -> Iterator[None]:
    """Escape what a stream's encoding lacks, and drop what nobody reads any more."""
    output: Any = sys.stdout and _Forgiving(sys.stdout)
    errors: Any = sys.stderr and _Forgiving(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            yield
        finally:
            for stream in filter(None, (output, errors)):
                stream.flush()


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._reader_may_leave():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._reader_may_leave():
            self._stream.flush()

    @contextmanager
    def _reader_may_leave(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _READER_LEFT:
                raise
            # What is still in the buffer would fail again when Python exits.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
