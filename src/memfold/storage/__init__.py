"""The disk: walking a store, and changing it whole or not at all."""
