"""Making a campaign of another tool's file: a reader for each format, and one copy for all."""
