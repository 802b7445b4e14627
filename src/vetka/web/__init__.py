"""HTTP. A handler parses its input, calls one action or read, and formats the result."""
