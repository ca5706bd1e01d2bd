"""One page for each kind of measurement."""
