"""Reading, profiling, cleaning and interning of records."""
