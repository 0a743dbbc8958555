"""What a person chooses: the spec, how it is drafted from the records, and edits to it."""
