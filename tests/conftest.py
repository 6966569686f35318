import os
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--seeds", help="of the random statements of known truth, such as 0:1000")
    parser.addoption("--families", help="of those statements, such as scalars,constrained")


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        # The workers fill the cores, and the idle threads of torch and BLAS would spin on them.
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _share_out_compiling(request):
    """Two workers begin with different kernels, or each would compile all when it met them."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker not in ("gw0", "gw1") or all(
        "solvers" not in t.nodeid for t in request.session.items
    ):
        return
    from powerproof.numerics import optimum, wmmse

    if worker == "gw0":
        optimum([[1]])
        wmmse([[1]])
        optimum([[1]], on_off=True)
    else:
        optimum([[1]], min_rate=0.1)


@pytest.fixture
def press_ctrl_c():
    """Sends the real signal, which Python ignores if it was started in the background."""

    def press():
        signal.raise_signal(signal.SIGINT)
        pytest.fail("Ctrl-C did nothing")

    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield press
    signal.signal(signal.SIGINT, inherited)


def pytest_terminal_summary(terminalreporter):
    """Totals of what the tests on random statements recorded."""
    ran = [test for kind in ("passed", "failed") for test in terminalreporter.stats.get(kind, [])]
    counts = (value for test in ran for key, value in test.user_properties if key == "verdicts")
    for outcome, count in sorted(sum(map(Counter, counts), Counter()).items()):
        terminalreporter.write_line(f"random statements, {outcome}: {count}")
