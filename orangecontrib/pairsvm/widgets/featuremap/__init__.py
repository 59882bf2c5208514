"""The views that Pairwise Feature Map draws with."""
