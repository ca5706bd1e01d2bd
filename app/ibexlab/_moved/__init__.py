"""Modules that have moved, under their first names: `import ibexlab.errors` finds them here."""
