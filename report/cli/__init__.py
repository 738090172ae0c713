"""The `report` command: argument parsing, terminal output and the subcommands."""

from .dispatch import main

__all__ = ["main"]
