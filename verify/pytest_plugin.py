"""Lets pytest collect claims as tests. A failure's message has the verdict and the witness."""

import sys
from typing import Any

import pytest

_COLLECTED = pytest.StashKey[set[object]]()


class ClaimItem(pytest.Item):
    claim: Any

    def runtest(self) -> None:
        from powerproof.verify import check

        result = check(self.claim)
        if not result:
            pytest.fail(repr(result), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.claim.definition.__code__.co_firstlineno - 1, self.claim.id


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> list[ClaimItem] | None:
    # A project that never imports the engine should not pay for loading it.
    engine = sys.modules.get("powerproof.verify.declaring")
    claims = engine.claims_in(obj) if engine else []
    if not claims:
        return None
    collected, items = collector.stash.setdefault(_COLLECTED, set()), []
    for claim in claims:
        if not claim.built_in and claim not in collected:
            collected.add(claim)
            items.append(ClaimItem.from_parent(collector, name=claim.id.rpartition(".")[2]))
            items[-1].claim = claim
    return items
