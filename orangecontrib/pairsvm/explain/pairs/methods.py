"""How a model was made, as a paragraph for a paper."""

from importlib.metadata import version

from ...core.fitted.ensemble import Ensemble
from ...core.fitted.machine import SvmConfig
from ..sentences import SCORE_NAMES, counted
from . import model_text
from .stability import RESAMPLES
from .summary import Summary

CITATION = (
    "Youngjoo Lee and Jeongjin Lee (2013). A Novel Feature Selection Method for Output Coding "
    "based Multiclass SVM. In Korean."
)
KERNELS = {"rbf": "RBF", "laplacian": "Laplacian"}
CODINGS = {
    "ovo": "a one-against-one",
    "ova": "a one-against-all",
    "ecoc": "an error-correcting output code",
}
DECODINGS = {
    "coupling": "by combining their calibrated probabilities",
    "vote": "by a vote",
    "dag": "by a knock-out among the classes (a decision DAG)",
}


def methods(summary: Summary) -> str:
    sentences = [
        _software(summary),
        _preparation(summary.model.ensemble),
        _class_weights(summary),
        _selection(summary),
        _machines(summary.model.ensemble),
        _validation(summary),
    ]
    return " ".join(filter(None, sentences))


def _software(summary: Summary) -> str:
    options = summary.model.ensemble.options
    release = summary.model.ensemble.release
    machine = "a support vector machine (SVM) for a single two-class problem"
    if len(summary.pairs) > 1:
        machine = (
            f"{CODINGS[options.coding]} support vector machine (SVM) of {len(summary.pairs):,} "
            f"two-class problems, which decide {DECODINGS[options.decoding]}"
        )
    return (
        f"{len(summary.class_names)} classes of '{summary.target.name}' were predicted from "
        f"{counted(len(summary.feature_names), 'feature')} with Orange3-PairSVM {release}, an "
        f"add-on for Orange {version('Orange3')} that builds on the method of Lee and Lee (2013). "
        f"The model is {machine}."
    )


def _preparation(ensemble: Ensemble) -> str:
    if not ensemble.recipe.scales_robustly:
        return "Categories were one-hot encoded, and all columns standardised to z-scores."
    return (
        "Numeric features were scaled robustly (asinh of the distance from the median, in units "
        "of the 10th to 90th percentile range, then z-scores), categories were one-hot encoded, "
        "and the two sides of each problem were balanced in training."
    )


def _class_weights(summary: Summary) -> str:
    weights = summary.model.ensemble.class_weights
    if len(set(weights)) == 1:
        return ""
    each = zip(summary.class_names, weights, strict=True)
    return f"Classes were weighted: {', '.join(f'{name} {weight:.3g}' for name, weight in each)}."


def _selection(summary: Summary) -> str:
    options = summary.model.ensemble.options
    if not summary.searched:
        return "No features were selected."
    weighted = summary.recipe.tunes
    text = (
        f"{'For all problems together' if summary.shares_picks else 'For each problem'}, "
        + "features were ranked by the gradient of the SVM's decision function, and " * weighted
        + f"sequential {'floating ' * options.floating}forward selection picked a short list "
        + f"{'among the most relevant, ' * weighted}by cross-validated "
        + f"{SCORE_NAMES[summary.criterion].lower().replace('f1', 'F1')}."
    )
    if summary.fixed:
        text += f" Always kept: {', '.join(summary.names(summary.fixed))}."
    if options.max_features is not None:
        text += f" A problem could use at most {counted(options.max_features, 'feature')}."
    alone = sum(pair.uses_picks_alone for pair in summary.pairs)
    if alone == len(summary.pairs):
        return f"{text} Every problem predicts from its picks alone."
    others = "the picks and the features with most of the weight" if weighted else "a larger subset"
    if not alone:
        return f"{text} Every problem predicts from {others}."
    return (
        f"{text} The picks alone predict in {alone:,} of the {len(summary.pairs):,} problems; "
        f"the others use {others}."
    )


def _machines(ensemble: Ensemble) -> str:
    options, configs = ensemble.options, ensemble.configs
    if ensemble.recipe.tunes and all(pair.uses_picks_alone for pair in ensemble.pairs):
        configs = (ensemble.search_config,)
    how = "as tuned on the training rows" if options.recipe.tunes else "as given"
    averaged = any(len(pair.machines) > 1 for pair in ensemble.pairs)
    text = (
        f"The SVMs' settings, {how}, were: {'; '.join(map(_config, configs))}."
        + " A problem averages the decisions of these SVMs." * averaged
    )
    if options.selection != "none" and (ensemble.search_config,) != configs:
        text += (
            " The search, and problems that use their picks alone, had: "
            f"{_config(ensemble.search_config)}."
        )
    if any(
        each.relative and each.kernel != "linear" for each in (*configs, ensemble.search_config)
    ):
        spread = "summed spread" if ensemble.recipe.tunes else "number"
        text += f" Here s is the {spread} of the scaled columns in use."
    return text


def _config(config: SvmConfig) -> str:
    parts = [f"{KERNELS.get(config.kernel, config.kernel)} kernel", f"C = {config.C:g}"]
    if config.kernel != "linear":
        parts.append(f"gamma = {config.gamma:.4g}{'/s' * config.relative}")
    if config.rounds:
        parts.append(f"{counted(config.rounds, 'round')} of feature weighting")
    return ", ".join(parts)


def _validation(summary: Summary) -> str:
    ensemble, group_by = summary.model.ensemble, summary.model.group_by
    text = f"Cross-validation inside the model had {counted(ensemble.folds, 'fold')}"
    text += f", which kept rows with the same '{group_by}' together." if group_by else "."
    if samples := [p.searched_rows for p in summary.pairs if p.is_sampled]:
        text += f" Of large problems it saw a sample of at most {max(samples):,} rows."
    if summary.searched and ensemble.nested:
        text += " Selection was repeated inside each fold, so that held-out rows had no say in it."
    if summary.stability is not None:
        text += f" Stability was checked by repeating the search on {RESAMPLES} random halves."
    if (evaluation := summary.evaluation) and evaluation.rounds > 1:
        text += f" Test & Score made {evaluation.rounds:,} splits into training and test rows."
    return (
        f"{text} {model_text.source(summary)} They are Wilson's, combined over the "
        "two sides for balanced accuracy."
    )
