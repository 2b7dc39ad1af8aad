"""Create, edit, move, merge and delete notes, in any layout."""
