"""For one class, the false alarms that each sensitivity brings."""

from dataclasses import dataclass
from functools import cached_property
from math import floor

import numpy as np
from sklearn.metrics import roc_curve

from ...core.validation.figures import Validation
from ...core.validation.intervals import effective_units
from ...tables.recall import leads
from ..common.plot import Plot
from ..common.style import Style


def rates(test: Validation, name: str) -> tuple[float, float]:
    """Of the other classes' rows, and of its own, the shares that get this class."""
    index = test.classes.index(name)
    alarms = np.average(test.predicted == index, weights=test.weights * (test.actual != index))
    return float(alarms), test.recall[name].value


@dataclass(frozen=True)
class TradeOff:
    before: Validation
    after: Validation
    costs: np.ndarray
    name: str

    @cached_property
    def points(self) -> np.ndarray:
        """False alarms and sensitivity, in percent, as the class's cost rises."""
        test, index = self.after, self.after.classes.index(self.name)
        scores = leads(test, self.costs, index)
        alarms, found, _ = roc_curve(
            test.actual == index, scores, sample_weight=test.weights, drop_intermediate=False
        )
        return 100 * np.column_stack([alarms, found])

    def target_at(self, alarms: float, found: float) -> int:
        """The percentage of new rows that the nearest point finds: a little under the test's."""
        nearest = self.points[np.hypot(*(self.points - (alarms, found)).T).argmin()]
        own = self.after.actual == self.after.classes.index(self.name)
        units = effective_units(self.after.weights[own], self.after.units[own])
        return max(floor(nearest[1] * units / (units + 1)), 1)

    def plot(self, look: Style) -> Plot:
        plot = Plot(look, "False alarms, % of the other rows", f"Found, % of '{self.name}'")
        plot.line(self.points[:, 0], self.points[:, 1], look.blue)
        for test, title, opacity in (self.before, "Incoming model", 0), (self.after, "Chosen", 1):
            alarms, found = rates(test, self.name)
            plot.marks([100 * alarms], [100 * found], look.orange, title, size=11, opacity=opacity)
        if look.has_tips:
            plot.key("Click to choose")
        plot.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.04)
        return plot
