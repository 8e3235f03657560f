"""Claims jobs and keeps the nightly schedule."""
