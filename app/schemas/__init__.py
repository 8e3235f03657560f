"""Requests and reports, shared by the API and the command line."""
