"""What the Help menu opens. The manual, the doctor and the cache are imported only then."""
