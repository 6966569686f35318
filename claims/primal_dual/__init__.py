"""Eisen, section 3.1 and section 4: the updates (12)-(15), their estimates, and Figure 1."""
