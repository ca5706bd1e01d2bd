"""The Verify page: the experiment against its reference and its vector files."""
