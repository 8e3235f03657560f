"""Outside data: Yahoo, FRED, SEC, users' files and exchange calendars."""
