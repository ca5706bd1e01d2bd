"""Measuring a matrix of parameters, flags, input lengths and cores."""
