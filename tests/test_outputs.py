"""The owner of output folders, on files that it wrote itself and on those of the first release."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from powerproof import atomic
from powerproof.errors import InputError
from powerproof.outputs import OutputFolder

TESTS = Path(__file__).parent
RELEASED = [
    ("report", TESTS / "cli/released_report"),
    ("audit", TESTS / "released/format_1/audit"),
    ("run", TESTS / "released/format_1/dense"),
    ("run", TESTS / "released/format_1/capacity"),
]
released = pytest.mark.parametrize(
    ("kind", "original"), RELEASED, ids=[p.name for _, p in RELEASED]
)
makes_links = pytest.mark.skipif(
    sys.platform == "win32", reason="making a link needs a privilege there"
)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def with_line_ends(folder, end):
    for name, content in contents(folder).items():
        if not name.endswith(".safetensors"):
            (folder / name).write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", end))


@pytest.fixture
def folder(tmp_path):
    folder = OutputFolder(tmp_path / "out", "report")
    folder.replace({"a.md": "old\n", "proofs/deep/b.v": "old\n"})
    return folder


def test_only_our_own_files_are_replaced_or_deleted(folder):
    (folder.path / "proofs/deep/theirs.v").write_bytes(b"old\n")
    OutputFolder(folder.path, "audit").replace({"table.tex": "other"})
    folder.replace({"a.md": "new ≥\n"})
    assert contents(folder.path) == {
        "a.md": "new ≥\n".encode(),
        "proofs/deep/theirs.v": b"old\n",
        "table.tex": b"other",
    }


def test_other_line_ends_are_no_edit(folder):
    with_line_ends(folder.path, b"\r\n")
    folder.replace({"a.md": "new"})
    assert contents(folder.path) == {"a.md": b"new"}


def test_an_edited_file_is_the_users(folder):
    (folder.path / "proofs/deep/b.v").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"b\.v would be overwritten"):
        folder.require_free([])
    folder.replace({"a.md": "new"})
    assert contents(folder.path) == {"a.md": b"new", "proofs/deep/b.v": b"edited"}


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_bytes(b""),
        Path.mkdir,
        pytest.param(lambda path: path.symlink_to("a.md"), marks=makes_links),
        pytest.param(lambda path: path.symlink_to("nowhere"), marks=makes_links),
    ],
    ids=["file", "folder", "link", "broken link"],
)
def test_a_name_that_is_taken_is_refused(folder, make):
    make(folder.path / "c.md")
    folder.require_free(["a.md", "d*.md"])
    for pattern in ("c.md", "*.md"):
        with pytest.raises(InputError, match=r"c\.md would be overwritten"):
            folder.require_free([pattern])
    with pytest.raises(InputError, match=r"c\.md would be overwritten"):
        folder.update({"a.md": "new", "c.md": "new"})
    assert contents(folder.path)["a.md"] == b"old\n"


def test_a_file_where_a_folder_must_go_is_refused(folder):
    (folder.path / "figures").touch()
    with pytest.raises(InputError, match="figures, which is not a folder"):
        folder.require_free(["figures/*.svg"])


def test_a_clash_found_after_the_work_loses_neither_side(folder):
    (folder.path / "c.md").write_bytes(b"theirs")
    before = contents(folder.path)
    with pytest.raises(InputError, match="The new report is in") as refusal:
        folder.replace({"a.md": "new", "c.md": "new"})
    aside = Path(str(refusal.value).rpartition(" is in ")[2])
    assert contents(aside) == {"a.md": b"new", "c.md": b"new"}
    assert before.items() <= contents(folder.path).items()


@pytest.mark.parametrize("writes", range(4))
def test_a_kill_at_any_point_leaves_a_folder_that_can_be_replaced(folder, monkeypatch, writes):
    allowed = iter([atomic.write_bytes] * writes)
    with monkeypatch.context() as patch:
        patch.setattr(atomic, "write_bytes", lambda *arguments: next(allowed)(*arguments))
        with pytest.raises(StopIteration):
            folder.replace({"a.md": "half", "c.md": "half"})
    folder.require_free(["*.md"])
    folder.replace({"a.md": "new"})
    assert contents(folder.path) == {"a.md": b"new"}


@makes_links
def test_a_list_cannot_lead_out_of_its_folder(folder, tmp_path):
    (tmp_path / "theirs").write_bytes(b"old\n")
    (folder.path / "up").symlink_to(tmp_path)
    path = folder.path / ".powerproof-report.json"
    stored = json.loads(path.read_bytes())
    for name in ("../theirs", "up/theirs", str(tmp_path / "theirs")):
        stored["files"][name] = stored["files"]["a.md"]
    path.write_bytes(json.dumps(stored).encode())
    folder.replace({})
    assert (tmp_path / "theirs").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"", "overwritten"), (b"[]", "overwritten"), (b'{"format": 2}', "upgrade powerproof")],
)
def test_a_list_that_cannot_be_read_vouches_for_nothing(folder, text, message):
    (folder.path / ".powerproof-report.json").write_bytes(text)
    with pytest.raises(InputError, match=message):
        folder.require_free(["a.md"])


@released
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_what_the_first_release_wrote_is_ours(kind, original, end, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True, copy_function=shutil.copy)
    with_line_ends(tmp_path, end)
    copies = {}
    for name, content in contents(tmp_path).items():
        copies["-kept.".join(name.rsplit(".", 1))] = content
    for name, content in copies.items():
        (tmp_path / name).write_bytes(content)
    OutputFolder(tmp_path, kind).replace({})
    assert contents(tmp_path) == copies


@released
def test_an_addition_to_a_file_of_the_first_release_is_seen(kind, original, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True, copy_function=shutil.copy)
    for name, content in contents(tmp_path).items():
        for edited in (b"note\n" + content, content + b"note\n"):
            (tmp_path / name).write_bytes(edited)
            with pytest.raises(InputError, match="would be overwritten"):
                OutputFolder(tmp_path, kind).require_free([name])
        (tmp_path / name).write_bytes(content)


def test_a_later_edit_within_a_table_or_a_curve_of_the_first_release_is_seen(tmp_path):
    for _, original in RELEASED[1:3]:
        shutil.copytree(original, tmp_path, dirs_exist_ok=True, copy_function=shutil.copy)
    table, curve = tmp_path / "table.tex", tmp_path / "curve.csv"
    table.write_bytes(table.read_bytes().replace(b"Optimum", b"Best"))
    os.utime(table, (time.time() + 300,) * 2)
    curve.write_bytes(curve.read_bytes().replace(b".", b".1", 1))
    for kind, name in (("audit", "table.tex"), ("run", "curve.csv")):
        with pytest.raises(InputError, match=f"{name} would be overwritten"):
            OutputFolder(tmp_path, kind).require_free([name])


def test_the_committed_report_can_be_replaced_after_a_checkout_on_windows(tmp_path):
    shutil.copytree(
        TESTS.parent / "reports",
        tmp_path,
        dirs_exist_ok=True,
        copy_function=shutil.copy,
        ignore=shutil.ignore_patterns("latest"),
    )
    with_line_ends(tmp_path, b"\r\n")
    OutputFolder(tmp_path, "report").replace({})
    assert contents(tmp_path) == {}
