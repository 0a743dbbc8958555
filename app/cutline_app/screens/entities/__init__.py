"""The Entities screen: browsing entities, and looking records up."""
