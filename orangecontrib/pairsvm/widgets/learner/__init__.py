"""The learner widget's views."""
