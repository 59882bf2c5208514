"""Example workflows, and the data that they open."""
