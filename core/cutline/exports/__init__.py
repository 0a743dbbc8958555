"""Every kind of file that leaves a project, and the one way in which they leave."""
