"""What every layer needs: errors, options, progress, files, tools, the cache, and presentation."""
