"""The DOCX writer, which converts the document tree to a Word file through pandoc."""
