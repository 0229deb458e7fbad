"""Plain functions that pages, endpoints, commands and tasks share."""
