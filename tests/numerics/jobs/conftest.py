import sys
from uuid import uuid4

import pytest

SOURCE = '''
import os
import time
from pathlib import Path

import numpy as np


def square(*, x):
    return {"square": np.square(x), "process": np.array(os.getpid())}


def fail(*, message):
    raise ArithmeticError(message)


def stall_once(*, marker, x):
    """The first attempt leaves its process id in `marker`, and waits to be killed."""
    if not Path(marker).exists():
        Path(marker + ".new").write_text(str(os.getpid()))
        Path(marker + ".new").replace(marker)
        time.sleep(120)
    return square(x=x)


def die():
    os._exit(1)
'''


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The name of a module of small jobs that workers can import too."""
    name = f"work_{uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("POWERPROOF_CACHE", str(tmp_path / "cache"))
    yield name
    sys.modules.pop(name, None)
