"""The Timing page: whether the time taken depends on the input."""
