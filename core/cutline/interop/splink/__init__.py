"""Models and labels in the forms that Splink reads and writes."""
