"""Bars, symbols and calendars; adjusting prices and screening them for faults."""
