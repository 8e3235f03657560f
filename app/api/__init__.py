"""The HTTP front end: routes, guards and the dashboard."""
