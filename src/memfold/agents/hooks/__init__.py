"""What a harness runs at the start of a conversation, at each prompt, and at a compaction, failure or end."""
