"""The views of Pairwise Explanation."""
