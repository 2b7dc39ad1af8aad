"""Bytes to notes and back: parsing, splicing and links. Nothing here touches the disk."""
