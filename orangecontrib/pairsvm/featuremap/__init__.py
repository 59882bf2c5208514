"""A model and its pairs, as Pairwise Feature Map shows them."""
