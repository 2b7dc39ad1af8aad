"""memOrb's own verbs."""
