"""The results as sections, for the pages, the dashboard and the report."""
