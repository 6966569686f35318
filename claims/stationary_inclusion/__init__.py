"""Song's Claim 2: a zero-loss fit to stationary labels is stationary for the UL problem."""
