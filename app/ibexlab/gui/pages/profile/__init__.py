"""The Profile page: where the cycles of a run go."""
