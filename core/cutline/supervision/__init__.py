"""Leading a team of reviewers: guidance, known answers, assignments and progress."""
