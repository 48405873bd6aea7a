"""The home, its settings and vault, and this program in the files of others."""
