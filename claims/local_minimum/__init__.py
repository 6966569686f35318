"""Song's Claim 1: with two users and a linear network, UL has a bad local minimum and SL has none.

Channels are amplitudes, noise and power limit are 1, and the loss is minus the rate in nats.
"""
