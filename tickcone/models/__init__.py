"""Forecasters. Each implements `interface`, and has a line in `table`."""
