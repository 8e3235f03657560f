"""Each operation, declared once for every front end."""
