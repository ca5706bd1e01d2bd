"""The Run page: one run of the experiment, with its cycles and output."""
