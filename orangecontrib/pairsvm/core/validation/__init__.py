"""Testing a whole recipe from outside, and every figure that follows from the held-out rows."""
