"""The trusted core: it re-checks evidence against a statement and derives the verdict.

Read it in this order: intervals, algebra, truth, rules, verdicts.
"""
