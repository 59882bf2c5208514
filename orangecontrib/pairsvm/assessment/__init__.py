"""What is found out and said of a fitted model, for more than one widget. No Qt."""
