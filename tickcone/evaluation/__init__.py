"""Walking forward, scoring forecasts, and telling a gain from luck."""
