"""The questions that an audit asks of a policy, one in each module."""
