"""Branch and bound with the path bound, for on/off powers and for many active links.

Read `bound.py`, then `narrowing.py`: a valid result rests on those two and on `search.py`.
`steering.py` affects only speed. docs/path-bound.md has the derivation and the rounding allowance.
"""
