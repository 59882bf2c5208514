"""A user's table: checks, warnings, columns, subjects, and matching it to a model."""
