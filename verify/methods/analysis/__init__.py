"""Proofs by analysis: Taylor series in one variable, singular ends, real powers and angles."""
