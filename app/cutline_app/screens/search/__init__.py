"""The Search screen: finding every match of a sample of records."""
