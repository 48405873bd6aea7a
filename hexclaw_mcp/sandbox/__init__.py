"""Run one script: workers, builtins, grants and recordings."""
