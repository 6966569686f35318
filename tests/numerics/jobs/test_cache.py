"""A damaged entry is a miss."""

import io
import zipfile

import numpy as np
import pytest

from powerproof.numerics.jobs import Cache

RESULT = {"a": np.arange(3.0), "b": np.array("text"), "cpu_seconds": np.array(0.5)}


def is_right(found, result=RESULT):
    return found.keys() == result.keys() and all(
        np.array_equal(found[n], result[n]) for n in result
    )


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path)


@pytest.fixture
def store(cache):
    def store(result):
        cache.put("key", result)
        assert is_right(cache.get("key"), result)
        return cache.folder / "key.npz"

    return store


def test_no_cut_or_flipped_bit_gives_a_wrong_result(cache, store):
    file = store(RESULT)
    whole = file.read_bytes()
    for place in range(0, len(whole), 50):
        file.write_bytes(whole[:place])
        assert cache.get("key") is None
    for place, byte in list(enumerate(whole))[::3]:
        file.write_bytes(whole[:place] + bytes([byte ^ 1 << place % 8]) + whole[place + 1 :])
        found = cache.get("key")
        assert found is None or is_right(found)  # Dates, for one, are never read.


def test_a_header_that_shortens_a_long_array_is_a_miss(cache, store):
    file = store(RESULT | {"a": np.arange(9000.0)})
    file.write_bytes(file.read_bytes().replace(b"(9000,)", b"(1000,)"))
    assert cache.get("key") is None


def test_bad_compression_and_other_kinds_of_file_are_misses(cache, store):
    file = store(RESULT)
    compressed, array, empty = io.BytesIO(), io.BytesIO(), io.BytesIO()
    np.savez_compressed(compressed, a=np.arange(1000), cpu_seconds=1)
    compressed.seek(60)
    compressed.write(b"\xff" * 40)
    np.save(array, [1])
    zipfile.ZipFile(empty, "w").close()
    for content in (compressed, array, empty):
        file.write_bytes(content.getvalue())
        assert cache.get("key") is None


def test_a_missing_array_is_a_miss(cache):
    cache.put("key", RESULT)
    with np.load(cache.folder / "key.npz") as archive:
        stored = dict(archive)
    for missing in stored:
        np.savez(cache.folder / "key.npz", **{n: stored[n] for n in stored if n != missing})
        assert cache.get("key") is None


def test_another_jobs_file_is_a_miss(cache):
    cache.put("other", RESULT)
    (cache.folder / "other.npz").rename(cache.folder / "key.npz")
    assert cache.get("key") is None


def test_without_a_writable_home_results_last_for_the_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "home").touch()
    monkeypatch.setenv("POWERPROOF_CACHE", "")
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: tmp_path / "home" / name)
    cache = Cache()
    cache.require_writable()
    cache.put("key", RESULT)
    assert is_right(Cache().get("key"))
    assert "for this run only" in capsys.readouterr().err
