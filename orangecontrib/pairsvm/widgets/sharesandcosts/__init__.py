"""The parts of Shares and Costs."""
