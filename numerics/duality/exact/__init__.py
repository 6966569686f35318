"""Exact and enclosed values of Theorem 1's quantities."""
