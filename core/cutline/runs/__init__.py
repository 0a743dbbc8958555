"""Models applied to snapshots of records, as a project stores them."""
