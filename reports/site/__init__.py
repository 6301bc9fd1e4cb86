"""The whole report: a web page, a LaTeX document and their files."""
