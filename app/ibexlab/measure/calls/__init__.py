"""Who calls whom in a profiled run, how often, and at what cost."""
