"""Every item of the two papers, with the claims that check it or the reason that none can."""
