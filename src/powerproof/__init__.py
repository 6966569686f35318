"""Machine-checked theory of learned wireless power control."""
