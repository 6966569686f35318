"""The loop, the checkpoints and the torch set-up that both papers' learners share."""
