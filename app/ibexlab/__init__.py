"""Ibex Lab."""
