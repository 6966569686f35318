from powerproof.verify import array

POSITIVE, UNIT, REAL = (0, None), (0, 1), (None, None)
PER_USER = array("K", POSITIVE)
GAINS = array(("K", "K"), POSITIVE)
