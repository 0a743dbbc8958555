"""What each role may see and export, and the columns that only owners see."""
