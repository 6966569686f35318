"""Song's Claim 4 and Lemma 4: what clashing labels on a repeated sample do to training."""
