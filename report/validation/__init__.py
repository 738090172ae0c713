"""Inspect type annotations, and validate parameters and results against them."""
