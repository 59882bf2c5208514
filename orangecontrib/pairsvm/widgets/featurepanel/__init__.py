"""The views of Feature Panel."""
