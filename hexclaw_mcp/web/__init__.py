"""The local HTTP server: the page, its API, webhooks and /mcp. It translates HTTP into use cases."""
