"""What counts as news, and what crosses an alert's line."""
