"""Evidence about statements of any size.

Searching   levels, hunting
Proving     expansions, sums, scalars, arguments, facts, bounds, proving
Both        examining
"""
