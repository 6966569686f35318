"""Compiled Coq files and Coq's answers, kept by content."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path

from powerproof.atomic import replacing
from powerproof.caches import cache_root

FORMAT = 1


def key(*content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()


def get(name: str) -> bytes | None:
    """None for an entry that is absent or, by gzip's checksum, damaged."""
    try:
        return gzip.decompress(_path(name).read_bytes()) or None
    except (OSError, EOFError, zlib.error):
        return None


def put(name: str, content: bytes) -> None:
    """Without a writable cache, the next run does the work again."""
    with suppress(OSError), replacing(_path(name)) as scratch:
        scratch.write_bytes(gzip.compress(content, compresslevel=1))


def _path(name: str) -> Path:
    return cache_root() / f"coq-{FORMAT}" / f"{name}.gz"
