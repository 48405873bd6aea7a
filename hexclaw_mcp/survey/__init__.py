"""A look at the pages that a request names."""
