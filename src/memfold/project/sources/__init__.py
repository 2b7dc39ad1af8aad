"""Where the evidence of finished work comes from: trackers, pull requests, a file, or git."""
