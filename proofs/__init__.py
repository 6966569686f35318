"""The Coq proofs. This folder is the logical root `PowerProof`; docs/coq.md is their guide."""

from pathlib import Path

PROOFS = Path(__file__).resolve().parent
