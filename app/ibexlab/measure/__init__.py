"""Running programs on a target, and what is concluded from the results."""
