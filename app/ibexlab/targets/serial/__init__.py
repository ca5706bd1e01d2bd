"""A board behind a serial port."""
