"""The Open Knowledge Format (OKF): its rules, and export to and import from its bundles."""
