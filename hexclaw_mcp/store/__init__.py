"""The schema, its migrations, and the named queries over it. Times are Unix seconds."""
