"""The briefing: what a reader has not been told yet."""
