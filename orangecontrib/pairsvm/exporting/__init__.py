"""A model as one file that answers without Orange; no Qt."""
