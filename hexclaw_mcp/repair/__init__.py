"""Mend a script whose page has changed, and prove the repair before it goes live."""
