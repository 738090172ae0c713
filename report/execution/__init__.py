"""Scheduling of the analyses, and the worker processes that run them."""
