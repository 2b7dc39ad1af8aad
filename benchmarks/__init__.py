"""memfold's benchmarks. Run `python -m benchmarks --help` in the project's root."""
