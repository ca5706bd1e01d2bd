"""Files of test vectors: from their text to records, and from records to runs."""
