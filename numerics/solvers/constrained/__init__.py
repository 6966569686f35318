"""The certified optimum of energy efficiency, and of the sum rate with constraints or a cap."""
