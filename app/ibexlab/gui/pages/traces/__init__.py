"""The Traces page: capture power traces and test them for leakage."""
