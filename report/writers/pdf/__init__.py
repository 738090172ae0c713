"""Render HTML to a checked PDF, in a child process that starts while the templates render."""
