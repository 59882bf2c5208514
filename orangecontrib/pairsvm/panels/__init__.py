"""Feature Panel without Qt: from prices and the search to the curve, and its words."""
