"""Files for CROW, the Clerical Resolution Online Widget of the Office for National Statistics."""
