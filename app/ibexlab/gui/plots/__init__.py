"""Plots. Pages use `plot`; the rest needs NumPy and pyqtgraph, and is loaded late."""
