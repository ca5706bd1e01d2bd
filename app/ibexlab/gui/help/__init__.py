"""What the Help menu opens. The manual and the doctor are imported only then."""
