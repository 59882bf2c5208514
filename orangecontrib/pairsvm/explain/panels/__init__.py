"""Sentences and tables about panels."""
