"""Format numbers, dates and tables for the templates and the writers."""
