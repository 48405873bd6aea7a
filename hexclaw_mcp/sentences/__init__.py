"""All reading of sentences: when, where to, who does it, and which watch."""
