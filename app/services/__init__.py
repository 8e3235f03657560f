"""One function per operation; owns SQL and transactions."""
