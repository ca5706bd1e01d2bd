"""Folders in the layout of SUPERCOP, NIST LWC or PQClean. See docs/other-code.md."""
