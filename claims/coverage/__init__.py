"""Every item of the two papers, with the claims that check it or the reason that none can."""

from powerproof.claims.coverage import eisen, song

COVERAGE = (*song.COVERAGE, *eisen.COVERAGE)
