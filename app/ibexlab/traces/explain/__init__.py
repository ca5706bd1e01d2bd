"""From a leak to its cause: the wire, and the two values that followed each other on it."""
