"""Single rows, as Pairwise Explanation shows them."""
