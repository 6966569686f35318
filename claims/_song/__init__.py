"""What the claims about Song's paper share."""
