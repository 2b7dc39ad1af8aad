"""The commands of tiered memory."""
