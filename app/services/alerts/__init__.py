"""Setting alerts, and checking them."""
