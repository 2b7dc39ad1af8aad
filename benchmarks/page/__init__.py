"""The published page and its plot."""
