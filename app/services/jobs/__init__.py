"""Durable jobs: rows in the database, claimed and run by any worker."""
