"""The ranges that most variables are declared over. None leaves an end open."""

REAL = (None, None)
NON_NEGATIVE = (0, None)
UNIT = (0, 1)
