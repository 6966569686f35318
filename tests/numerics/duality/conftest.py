import pytest

from powerproof.numerics.duality.learning import aiming


@pytest.fixture
def brief_aiming(monkeypatch):
    """One move, for tests that do not need a good policy. Aiming is most of a short run's work."""
    monkeypatch.setattr(aiming, "ROUNDS", aiming.ROUNDS[:1])
    monkeypatch.setattr(aiming, "BOLD_ROUNDS", ())
    monkeypatch.setattr(aiming, "_ATTEMPTS", 1)
