"""Evidence about statements of any size.

Searching   levels, hunting
Tools       expansions, sums, scalars, arguments, facts
Proving     bounds, curves, hypotheses, products, inductions, proving
Both        examining
"""
