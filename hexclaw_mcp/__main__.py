from hexclaw_mcp.cli import main

main()
