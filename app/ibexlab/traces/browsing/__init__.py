"""Looking at a stored campaign: single rows, means, the spectrum, and what went wrong."""
