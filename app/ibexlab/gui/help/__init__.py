"""What the Help menu opens. Each is imported only then."""
