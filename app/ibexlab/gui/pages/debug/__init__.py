"""The Debug page, which drives GDB through its machine interface."""
