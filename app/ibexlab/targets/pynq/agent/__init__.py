"""What runs on the board: Python 3.10, with nothing but the standard library and pynq.

`ibexlab.targets.pynq.remote` sends these modules, and the few others that they import, with each
connection. Nothing is installed.
"""
