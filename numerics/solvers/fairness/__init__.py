"""The certified optima of max-min and proportional fairness, which need no branching."""
