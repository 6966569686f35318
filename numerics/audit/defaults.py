"""Defaults that the command line shows without loading the numerics."""

TOL = 1e-2
TIME_LIMIT = 50.0
