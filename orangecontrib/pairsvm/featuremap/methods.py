"""How a model was made, as a paragraph for a paper."""

from importlib.metadata import version

from ..assessment.about import adjustment
from ..assessment.guesses import methods_sentences
from ..core.ensemble import Ensemble, SvmConfig
from ..core.selection.stability import FAMILY_CORRELATION, RESAMPLES
from ..model import PerPairSFSModel
from ..tables import flattery
from ..tables.checks import usable_rows
from ..tables.phrases import SCORE_NAMES, counted, decimal, percent
from . import model_text
from .summary import Summary

CITATION = (
    "Youngjoo Lee and Jeongjin Lee (2013). A Novel Feature Selection Method for Output Coding "
    "based Multiclass SVM. In Korean."
)
KERNELS = {"rbf": "an RBF", "laplacian": "a Laplacian", "linear": "a linear"}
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
        _panel(summary.model),
        _preparation(summary.model.ensemble),
        methods_sentences(summary.model),
        _class_weights(summary),
        _selection(summary),
        _machines(summary.model.ensemble),
        _linear(summary),
        _inner_folds(summary),
        adjustment(summary.model).replace("Its ", "The model's ", 1),
        model_text.method(summary),
        _result(summary),
        summary.new_score,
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
        f"The training data had {counted(_training_rows(summary), 'row')} and "
        f"{counted(len(summary.model.original_domain.attributes), 'feature')}, in "
        f"{len(summary.class_names)} classes of '{summary.target.name}'. It was modelled with "
        f"Orange3-PairSVM {release}, an add-on for Orange {version('Orange3')} that builds on the "
        f"method of Lee and Lee (2013). The model is {machine}."
    )


def _training_rows(summary: Summary) -> int:
    model, rows = summary.model, [sum(pair.rows) for pair in summary.pairs]
    if model.validation:
        return model.validation.table_rows
    if model.original_data is not None:
        return len(usable_rows(model.original_data))
    return sum(rows) // (len(summary.class_names) - 1) if summary.is_pairwise else max(rows)


def _panel(model: PerPairSFSModel) -> str:
    if model.chosen_from is None:
        return ""
    return (
        f"Feature Panel chose these features among {model.chosen_from:,}, by forward selection "
        "for all pairs at once, and repeated its choice inside each fold of the validation."
    )


def _preparation(ensemble: Ensemble) -> str:
    if not ensemble.options.recipe.scales_robustly:
        return "Categories were one-hot encoded, and all columns standardised to z-scores."
    return (
        "Numeric features were scaled robustly (asinh of the distance from the median, in units "
        "of the 10th to 90th percentile range, then z-scores), categories were one-hot encoded, "
        "and the two sides of each problem were balanced in training, unless the rows were "
        "repeated trials of a few conditions."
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
    weighted = options.recipe.tunes
    text = (
        f"{'For all problems together' if options.selection == 'shared' else 'For each problem'}, "
        + "features were ranked by the gradient of the SVM's decision function, and " * weighted
        + f"sequential {'floating ' * options.floating}forward selection picked a short list "
        + f"{'among the most relevant, ' * weighted}by cross-validated "
        + f"{SCORE_NAMES[summary.criterion].lower().replace('f1', 'F1')}."
    )
    if summary.fixed:
        text += f" Always kept: {', '.join(summary.names(summary.fixed))}."
    if options.max_features is not None:
        text += f" A problem could use at most {counted(options.max_features, 'feature')}."
    alone = sum(pair.record.uses_picks_alone for pair in summary.pairs)
    if alone == len(summary.pairs):
        return f"{text} Every problem predicts from its picks alone."
    others = "the picks and the features with most of the weight" if weighted else "a longer list"
    if options.subset_size == "all" or (summary.linear_share and options.max_features is None):
        others = "all features" + " of the panel" * bool(summary.model.chosen_from)
    if not alone:
        return f"{text} Every problem predicts from {others}."
    return (
        f"{text} The picks alone predict in {alone:,} of the {len(summary.pairs):,} problems; "
        f"the others use {others}."
    )


def _machines(ensemble: Ensemble) -> str:
    options, configs = ensemble.options, ensemble.configs
    if ensemble.linear and not any(ensemble.predictor.svms):
        search = f"Selection used an SVM with {_config(ensemble.search_config)}."
        return "" if options.selection == "none" else search
    if options.recipe.tunes and all(pair.uses_picks_alone for pair in ensemble.pairs):
        configs = (ensemble.search_config,)
    how = (
        "as tuned on the training rows"
        if "auto" in (options.kernel, options.C) or options.tunes
        else "as given"
    )
    averaged = max(map(len, ensemble.predictor.svms)) > 1
    text = f"The SVMs, {how}, had {'; '.join(dict.fromkeys(map(_config, configs)))}."
    text += " A problem averages their decisions." * averaged
    if options.selection != "none" and (ensemble.search_config,) != configs:
        text += f" Selection used {_config(ensemble.search_config)}."
    if any(
        each.relative and each.kernel != "linear" for each in (*configs, ensemble.search_config)
    ):
        spread = "summed spread" if options.recipe.tunes else "number"
        text += f" Each gamma was divided by the {spread} of the scaled columns in use."
    return text


def _linear(summary: Summary) -> str:
    linear, count = summary.model.ensemble.linear, sum(p.is_partly_linear for p in summary.pairs)
    if linear is None or not count:
        return ""
    where = "each problem" if count == len(summary.pairs) else f"{count:,} of the problems"
    return (
        f"In {where}, a linear discriminant on z-scores, with the covariance pooled within classes "
        f"and a ridge of {linear.ridge:g}, gave {percent(linear.share)} of the log odds"
        f"{', and the SVMs the rest' * (linear.share < 1)}; ridge and share were chosen by "
        "cross-validated logistic loss."
    )


def _config(config: SvmConfig) -> str:
    parts = [f"C = {config.C:g}"]
    if config.kernel != "linear":
        parts.append(f"gamma = {config.gamma:.3g}")
    if config.rounds:
        parts.append(f"{counted(config.rounds, 'round')} of feature weighting")
    return f"{KERNELS[config.kernel]} kernel ({', '.join(parts)})"


def _inner_folds(summary: Summary) -> str:
    ensemble, group_by = summary.model.ensemble, summary.model.group_by
    text = f"Cross-validation within training had {counted(ensemble.folds, 'fold')}."
    if samples := [p.searched_rows for p in ensemble.pairs if p.is_sampled]:
        text += f" Of large problems it saw a sample of at most {max(samples):,} rows."
    if group_by:
        text += f" Rows with the same '{group_by}' stayed in one fold."
    if summary.stability:
        text += (
            f" Stability was checked by repeating the selection on {RESAMPLES} random halves of "
            "the rows, counting a feature when it, or one that correlates with it at "
            f"{FAMILY_CORRELATION} or more, was picked."
        )
    return text


def _result(summary: Summary) -> str:
    if (validation := summary.validation) is None:
        return ""
    accuracy, balanced = (
        flattery.stated(validation),
        flattery.stated(validation, "balanced_accuracy"),
    )
    name = "Expected accuracy" if summary.is_expected else "Accuracy"
    text = f"{name} was {accuracy}, and balanced accuracy {balanced}."
    if judged := [pair.auc.value for pair in summary.pairs if not pair.too_small]:
        ends = dict.fromkeys(map(decimal, (min(judged), max(judged))))
        text += f" Separation was {' to '.join(ends)}."
    return f"{text} {model_text.doubt(summary)}".strip()
