"""Debugging a run in both directions: the model as a target of GDB."""
