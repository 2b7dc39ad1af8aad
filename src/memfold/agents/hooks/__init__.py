"""What a harness runs at the start of a conversation, at each prompt, and before it forgets."""
