"""Eisen, Theorem 1: how far the parameterised dual can be from the optimum of problem (1)."""
