"""Plots. Pages use `figure` and `plot`; the rest needs NumPy and pyqtgraph, and is loaded late."""
