"""The Overview screen: what is in force, and what to do next."""
