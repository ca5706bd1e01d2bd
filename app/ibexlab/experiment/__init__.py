"""A folder and its manifest: sources, parameters, fields, data and references."""
