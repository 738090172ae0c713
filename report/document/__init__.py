"""Parse Markdown into the document tree, and run the passes that transform the tree."""
