"""Whether a program's time depends on its input, and where."""
