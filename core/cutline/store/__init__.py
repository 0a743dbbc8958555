"""The signed ledger and the immutable artifacts that it cites."""
