"""The named result tables: from a definition in templates/tables to rows and captions."""
