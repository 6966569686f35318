"""Expectations and probabilities, which the code calls averages.

An expectation is defined if its law is valid, its integrand is defined with probability 1, and the
integrand's absolute value has a finite mean. A probability needs the first two of those.

    Stating      laws, nodes
    Enclosing    growth, gauss, quadrature
    Proving      moments, integrals, steps
"""
