"""Identities, decision rights, proposals, approvals and staleness."""
