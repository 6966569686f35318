"""The rate model (1), and the facts about it that Song's paper leans on. Rates are in nats."""
