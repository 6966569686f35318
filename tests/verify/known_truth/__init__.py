"""Random statements whose truth is known by construction, with one module for each family."""
