"""Where the built-in claims find their Coq theorems."""

from powerproof.proofs import PROOFS

__all__ = ["PROOFS"]
