"""Render the document tree as HTML, for a browser or for the PDF renderer."""
