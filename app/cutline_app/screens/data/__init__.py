"""The Data screen: from files to scored pairs."""
