"""The Sweep page: a matrix of settings, measured into one table."""
