"""The outside figures behind the price equation: fetching them, and aligning them with bars."""

from app.services.factor_data.aligned import outside_factors
from app.services.factor_data.refresh import queue_factors, refresh_factors

__all__ = ["outside_factors", "queue_factors", "refresh_factors"]
