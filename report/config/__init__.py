"""Load a project: `report.toml`, the `--set` overrides, and the assets that it refers to."""
