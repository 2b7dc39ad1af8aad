"""Every table. To add some, declare them in a module like these, list it below, and describe them in docs/sql.md."""

from memfold.sql import note_tables, project_tables, provenance_tables

TABLES = (*note_tables.TABLES, *provenance_tables.TABLES, *project_tables.TABLES)
