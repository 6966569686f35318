"""Lets pytest collect claims as tests. A failure's message has the verdict and the witness."""

import sys
from typing import Any

import pytest


class ClaimItem(pytest.Item):
    claim: Any

    def runtest(self) -> None:
        from powerproof.verify import check

        result = check(self.claim)
        if not result:
            pytest.fail(repr(result), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.claim.function.__code__.co_firstlineno - 1, self.claim.id


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> ClaimItem | list[ClaimItem] | None:
    # A project that never imports the engine should not pay for loading it.
    engine = sys.modules.get("powerproof.verify.declaring")
    if engine is None or not isinstance(obj, engine.Claim):
        return None
    if obj.built_in:
        return []
    item = ClaimItem.from_parent(collector, name=name)
    item.claim = obj
    return item
