"""Writing a table as LaTeX, HTML, Markdown, CSV, JSON or text."""
