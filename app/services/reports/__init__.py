"""The days on which companies report: from the user's files, and from providers."""
