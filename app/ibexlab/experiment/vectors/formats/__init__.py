"""One reader for each format of vector file: `recognises` tells it, and `read` reads it."""
