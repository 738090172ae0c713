"""The cache that persists between builds: result storage, build records and steps."""
