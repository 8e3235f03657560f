"""Price files as people save them, read by kind of variation and not by vendor."""
