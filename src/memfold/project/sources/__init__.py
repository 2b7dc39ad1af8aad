"""The sources of evidence about finished work: Linear, GitHub, an exported file, and git history."""
