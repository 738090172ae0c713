"""Benchmarks of build time and memory use. docs/speed.md describes the method."""
