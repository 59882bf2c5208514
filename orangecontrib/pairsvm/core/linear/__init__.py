"""A linear discriminant for each pair, on whitened columns."""
