"""The builtins that watches are compiled to. Each reads its sources, remembers, and gives the items that are news."""
