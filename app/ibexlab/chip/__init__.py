"""The chip's memory map, options and command protocol: data, and no I/O."""
