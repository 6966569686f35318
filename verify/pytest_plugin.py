"""Lets pytest collect claims as tests. A failure's message has the verdict and the witness."""

import sys
from collections.abc import Generator
from typing import Any

import pytest

# A project that never imports the engine should not pay for loading it.
_ENGINE = "powerproof.verify.declaring"


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: Any, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.claim = claim

    def runtest(self) -> None:
        from powerproof.verify import check

        result = check(self.claim)
        if not result:
            pytest.fail(repr(result), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.claim.definition.__code__.co_firstlineno - 1, self.claim.id


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(obj: object) -> list[pytest.Item] | None:
    """A claim called test_... is not a test function as well."""
    return [] if _ENGINE in sys.modules and isinstance(obj, sys.modules[_ENGINE].Claim) else None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    engine = sys.modules.get(_ENGINE)
    if engine and report.passed and type(collector) is pytest.Module:
        claims = [claim for claim in engine.claims_of(collector.obj) if not claim.built_in]
        try:
            engine.require_distinct(claims)
        except engine.StatementError as error:
            return pytest.CollectReport(collector.nodeid, "failed", str(error), None)
        report.result += [
            ClaimItem.from_parent(
                collector, name=claim.id.removeprefix(f"{claim.section}."), claim=claim
            )
            for claim in claims
        ]
    return report
