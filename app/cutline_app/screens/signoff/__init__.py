"""The Sign-off screen: proposals, people, policy, targets and drift."""
