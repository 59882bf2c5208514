"""The saved form of a model, and the upgrades from older formats."""
