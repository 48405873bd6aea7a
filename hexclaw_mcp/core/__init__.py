"""Types, errors and limits, and small parts that every layer uses."""
