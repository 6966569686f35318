"""Establishing the exact value of a float, so that the statement checked is the one written.

A float does not show whether it was rounded: `1 + 1e-20` is 1.0. It counts in two cases only.
`typed` recognises the very object that Python made for a literal. Failing that, `rerun` states
the claim again with the `numbers` that carry their exact values through arithmetic, and
`definitions` does the same for a module's constants, or `sourceless` if Python kept no source.
"""
