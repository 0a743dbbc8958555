"""The work of other tools: Splink, CROW, and pairs or answers made elsewhere."""
