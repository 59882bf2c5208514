"""Panels: the fewest or cheapest features to measure. `panels/` has the code."""

from .panels.curve import Panel, PanelLearner, find_panels, suggested

__all__ = ["Panel", "PanelLearner", "find_panels", "suggested"]
