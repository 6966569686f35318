from collections import Counter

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


def pytest_terminal_summary(terminalreporter):
    """Totals of what the tests on random statements recorded."""
    ran = [test for kind in ("passed", "failed") for test in terminalreporter.stats.get(kind, [])]
    counts = (value for test in ran for key, value in test.user_properties if key == "verdicts")
    for outcome, count in sorted(sum(map(Counter, counts), Counter()).items()):
        terminalreporter.write_line(f"random statements, {outcome}: {count}")
