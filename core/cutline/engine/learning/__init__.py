"""Learning from reviewers' verdicts, and choosing what to ask them."""
