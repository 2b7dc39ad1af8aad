"""Lint: one rule engine, and the rules that hold in every store. A layout adds its own in its planner."""
