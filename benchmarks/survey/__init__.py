"""Times every call, MCP tool, command and library function, small and large."""
