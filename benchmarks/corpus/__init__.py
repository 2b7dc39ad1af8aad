"""Generated notes, the stores that hold them, and questions that they answer. No outside data is needed."""
