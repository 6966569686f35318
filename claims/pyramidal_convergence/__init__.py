"""Song's Claim 3: gradient descent on a pyramidal network, with Assumptions 1-3 and Lemmas 1-3."""
