"""The spec editor: fields, comparisons, blocking and settings, with no file to edit."""
