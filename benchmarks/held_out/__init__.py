"""A second set of lemmas, written from the manual alone once the engine settled all of the first.

The docstring of each false one gives a counterexample.
"""
