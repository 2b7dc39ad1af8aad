"""The tokens that `serve` accepts."""
