"""Choose one kernel, C and gamma for all binary problems."""

from collections.abc import Sequence

import numpy as np

from .kernels import Setting
from .options import Options
from .search import Subset
from .study import Study

AUTO_KERNELS = ("rbf", "laplacian")
COSTS = (1.0, 10.0, 100.0)
LINEAR_COSTS = (0.1, 1.0, 10.0)  # at 100 a linear SVM takes very long and gains nothing
GAMMAS_PER_COLUMN = (0.1, 0.3, 1.0, 3.0)


def grid(options: Options) -> list[Setting]:
    linear = options.kernel == "linear"
    kernels = AUTO_KERNELS if options.kernel == "auto" else (options.kernel,)
    costs = (LINEAR_COSTS if linear else COSTS) if options.C == "auto" else (options.C,)
    per_column = options.gamma == "auto"
    gammas = ((1.0,) if linear else GAMMAS_PER_COLUMN) if per_column else (options.gamma,)
    return [
        Setting(kernel, float(cost), float(gamma), per_column)
        for kernel in kernels
        for cost in costs
        for gamma in gammas
    ]


def search_setting(options: Options, tuned: Setting) -> Setting:
    """The tuned kernel with middling C and gamma: what suits all features need not suit few."""
    if options.C == "auto":
        tuned = tuned._replace(C=(LINEAR_COSTS if tuned.kernel == "linear" else COSTS)[1])
    return tuned._replace(gamma=1.0) if tuned.per_column else tuned


def tune(study: Study, subsets: Sequence[Subset], until: float) -> Setting:
    """The setting with the fewest out-of-fold mistakes in total; hinge loss breaks ties."""
    settings = grid(study.options)
    if len(settings) == 1:
        return settings[0]
    study.workers.stage("Tuning: {done} of {total} settings", until, len(settings))
    columns = [study.features.columns_of(subset) for subset in subsets]
    criterion = "accuracy" if study.options.criterion == "margin" else study.options.criterion
    loss_to_beat = np.inf

    def score(setting: Setting) -> tuple[float, float]:
        nonlocal loss_to_beat
        total = study.validate_all(columns, setting, criterion, loss_to_beat)
        loss_to_beat = min(loss_to_beat, total.loss)
        return total.loss, total.hinge

    # Likely winners go first, so that the others can be given up early.
    order = sorted(settings, key=lambda setting: setting != search_setting(study.options, setting))
    scores = dict(zip(order, study.workers.map(score, order), strict=True))
    return min(settings, key=scores.__getitem__)
