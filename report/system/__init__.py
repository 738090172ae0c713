"""Low-level services: files, paths, fonts, child processes, serialization and secret masking."""
