"""The `export-okf`, `import-okf` and `migrate` commands."""
