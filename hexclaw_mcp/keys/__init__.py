"""Find keys in text, and keep them out of scripts and links."""
