"""Following secrets through a program, to each place where they can decide its time."""
