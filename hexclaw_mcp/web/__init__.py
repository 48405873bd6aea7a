"""The local HTTP server: the page, its API and /mcp. It translates HTTP into use cases, and holds no logic."""
