"""The `tickcone` command."""
