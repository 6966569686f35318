"""Sixty lemmas from the literature, as generally as papers state them. Twenty are subtly false.

Run `powerproof check benchmarks/lemmas`. Each expects `proved` or `refuted`, so the last line
counts the unsettled ones as "not as expected".
"""
