"""Jinja2 templates: type-checked against the analyses, then rendered to Markdown."""
