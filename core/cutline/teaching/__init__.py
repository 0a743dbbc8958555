"""Teaching a project’s model: its questions, and the versions that it learns."""
