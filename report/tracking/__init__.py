"""Record which files, environment variables and modules some code reads."""
