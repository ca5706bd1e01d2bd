"""Plain models of the ciphers that no installed library has."""
