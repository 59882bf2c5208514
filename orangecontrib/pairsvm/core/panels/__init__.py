"""Forward selection of one list of features for all pairs at once, with prices."""
