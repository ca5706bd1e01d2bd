"""Statistics that take traces batch by batch, in memory that does not grow with their number."""
