"""The one owner of output folders. It replaces or deletes only what powerproof wrote there.

A hidden list in the folder holds a digest of each file that we wrote. Any other file is the
user's, and so is one of ours that no longer has its digest.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from uuid import uuid4

from powerproof import atomic
from powerproof.errors import InputError
from powerproof.formats import require_readable
from powerproof.unlisted_outputs import Kind, tensor_header, written_without_list

FORMAT = 1

_Digests = dict[str, list[str]]
"""For each file, the contents that count as ours: two while it is being replaced."""


class OutputFolder:
    """The files of one kind in the folder `path`. Other kinds and other files may lie beside them.

    Files are named by their paths within the folder, with forward slashes.
    """

    def __init__(self, path: Path | str, kind: Kind) -> None:
        self.path, self._kind = Path(path), kind
        self._list = self.path / f".powerproof-{kind}.json"

    def require_free(self, patterns: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse, before the work, if writing files that match these globs would cost the user."""
        require_folder(self.path)
        listed = self._listed()
        names = set(listed)
        for pattern in patterns:
            found = (path.relative_to(self.path).as_posix() for path in self.path.glob(pattern))
            names |= {pattern, *found}
        sources = list(inputs)
        for name in names:
            require_distinct(self.path / name, sources)
        self._require_ours(names, listed)

    def update(self, files: Mapping[str, str | bytes | None]) -> None:
        """Write these files, delete those given as None, and leave the rest."""
        listed = self._listed()
        contents = {
            name: content.encode() if isinstance(content, str) else content
            for name, content in files.items()
            if content is not None
        }
        self._require_ours(contents, listed)
        new = {name: [_digest(content)] for name, content in contents.items()}
        # Both versions are listed first, so that a kill at any point leaves only files of ours.
        self._write_list(listed | {name: listed.get(name, []) + new[name] for name in new})
        for name, content in contents.items():
            atomic.write_bytes(self.path / name, content)
        for name in files.keys() - contents.keys():
            # The list may have come from anyone, and must not lead out of its folder.
            file = self.path / name
            if self._is_ours(name, listed) and file.resolve().is_relative_to(self.path.resolve()):
                file.unlink()
        self._write_list({name: listed[name] for name in listed if name not in files} | new)

    def replace(self, files: Mapping[str, str | bytes]) -> None:
        """Make these the only files of this kind. If that is refused, they are saved aside."""
        listed = self._listed()
        try:
            self._require_ours(files, listed)
        except InputError as error:
            aside = self.path / f"{self._kind}-{uuid4().hex[:8]}"
            require_folder(aside)
            OutputFolder(aside, self._kind).update(files)
            raise InputError(f"{error}. The new {self._kind} is in {aside}") from None
        self.update({**dict.fromkeys(listed), **files})

    def _require_ours(self, names: Iterable[str], listed: _Digests) -> None:
        for folder in {(self.path / name).parent for name in names}:
            require_folder(folder)
        taken = sorted(
            name
            for name in names
            if os.path.lexists(self.path / name) and not self._is_ours(name, listed)
        )
        if taken:
            more = f" (and so for {len(taken) - 1} more)" * (len(taken) > 1)
            raise not_ours(self.path / taken[0], more)

    def _is_ours(self, name: str, listed: _Digests) -> bool:
        file = self.path / name
        is_plain = file.is_file() and not file.is_symlink()
        return is_plain and name in listed and _digest(file.read_bytes()) in listed[name]

    def _listed(self) -> _Digests:
        try:
            stored = json.loads(self._list.read_bytes())
            version, files = int(stored["format"]), stored.get("files", {})
            listed = {name: list(digests) for name, digests in files.items()}
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            found = written_without_list(self.path, self._kind)
            return {name: [_digest((self.path / name).read_bytes())] for name in found}
        require_readable(self._list, version, FORMAT)
        return listed

    def _write_list(self, listed: _Digests) -> None:
        record = {"format": FORMAT, "files": dict(sorted(listed.items()))}
        atomic.write_bytes(self._list, f"{json.dumps(record, indent=1)}\n".encode())


def write_tensor_file(path: Path, kind: str, content: bytes) -> None:
    """Write a safetensors file on its own, and only over one of ours of the same kind."""
    if path.is_symlink() or (path.is_file() and tensor_header(path).get("kind") != kind):
        raise not_ours(path)
    atomic.write_bytes(path, content)


def not_ours(file: Path, more: str = "") -> InputError:
    return InputError(
        f"{file} would be overwritten, but powerproof did not write it, or it has been edited "
        f"since{more}; move it away, or write elsewhere"
    )


def require_folder(folder: Path) -> None:
    """It is a folder that we may write to, or can be made one."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"cannot write inside {nearest}, which is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write inside {nearest}: permission denied")


def require_distinct(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(
            f"{output} is also an input, and would be overwritten; choose another name"
        )


def _digest(content: bytes) -> str:
    # Git may check text out with other line ends, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
