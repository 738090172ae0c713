"""Runs the `report` command for `python -m report`."""

from .cli import main

if __name__ == "__main__":
    main()
