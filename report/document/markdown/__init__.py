"""The Markdown parser: CommonMark with math, citations and common Pandoc extensions."""
