"""A study's data as tidy tables."""
