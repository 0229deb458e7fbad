"""Background jobs. Workers import every module here."""
