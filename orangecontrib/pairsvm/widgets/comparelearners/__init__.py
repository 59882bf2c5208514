"""The views of Compare Learners."""
