"""Pure functions that read fetched text: no network, no database."""
