"""Write the document tree in each output format."""
