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
    parser.addoption("--statements", type=int, default=200, help="random statements to check")


def pytest_terminal_summary(terminalreporter):
    """Totals of what the tests on random statements recorded."""
    passed = terminalreporter.stats.get("passed", [])
    counts = (value for test in passed for key, value in test.user_properties if key == "verdicts")
    for outcome, count in sorted(sum(map(Counter, counts), Counter()).items()):
        terminalreporter.write_line(f"random statements, {outcome}: {count}")
