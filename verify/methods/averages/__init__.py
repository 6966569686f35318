"""Methods for expectations and probabilities.

Numbers        floats, undefined
Closed forms   symbols, antiderivatives, regions, closed_forms
Proofs         integrating, slopes, comparing, tangents, proving
Witnesses      refuting
"""
