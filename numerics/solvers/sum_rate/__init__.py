"""The certified optimum of the weighted sum rate, with no constraint but the power limits."""
