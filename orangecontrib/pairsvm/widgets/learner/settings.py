"""The learner widget's settings: their words, which of them count, and what they mean."""

from typing import Any

from ...learner import NEIGHBOURS, PAPER
from ...tables.subjects import AUTO

GROUPINGS = {AUTO: "Automatic", "": "Nothing", NEIGHBOURS: "Neighbouring rows"}
METHOD_NOTES = {
    "recommended": "Tunes itself, and weighs each pair's features.",
    "short": "Each pair predicts from its few picks alone. Usually somewhat less accurate.",
    "published": "Lee and Lee's fixed recipe (2013). Usually less accurate.",
    "custom": "Starts as Most accurate; change it below.",
}
UNSELECTED_NOTE = "Every pair uses all features alike, as in an ordinary SVM."
PLAIN_NOTE = (
    "With the kernel and its numbers all set, nothing is tuned or weighed: "
    "this is plain forward selection."
)

# For each setting: its label, its tooltip, and the label of each stored value.
CHOICES: dict[str, tuple[str, str, dict[str, str]]] = {
    "method": (
        "Method",
        "Most accurate suits most data. Short lists tell you what is enough to measure. "
        "Custom shows every setting.",
        {
            "recommended": "Most accurate",
            "short": "Short lists",
            "published": "As published",
            "custom": "Custom",
        },
    ),
    "selection": (
        "Choose features",
        "Whether each pair of classes gets its own features. The other two are for comparison.",
        {"per_pair": "For each pair", "shared": "Once, for all pairs", "none": "No, use all"},
    ),
    "kernel": (
        "Kernel",
        "The shape of the border between classes: smooth (RBF), able to bend sharply (Laplacian) "
        "or straight (linear). Automatic also mixes in a linear model where that helps.",
        {"auto": "Automatic", "rbf": "RBF", "laplacian": "Laplacian", "linear": "Linear"},
    ),
    "coding": (
        "Split classes",
        "How many classes become two-sided questions. One against one is the fastest.",
        {"ovo": "One against one", "ova": "One against the rest", "ecoc": "Groups (ECOC)"},
    ),
    "decoding": (
        "Combine answers",
        "How the two-sided answers become one class. Knock-out predicts fastest, and needs "
        "one against one.",
        {"coupling": "By probability", "vote": "By vote", "dag": "By knock-out (DAG)"},
    ),
    "criterion": (
        "Judge features by",
        "Margin rewards being right and being sure, so it notices small gains. Balanced accuracy "
        "and F1 give a small class its say.",
        {
            "margin": "Margin",
            "accuracy": "Accuracy",
            "balanced_accuracy": "Balanced accuracy",
            "f1": "F1",
        },
    ),
    "subset_size": (
        "Predict from",
        "A pair's picks are its short list. Other features that have weight usually add accuracy.",
        {"safe": "Picks and weighted features", "compact": "The picks alone"},
    ),
}

SVM_SETTINGS = {"kernel", "cost", "gamma", "coding", "decoding", "search_rows"}
SEARCH_SETTINGS = {"criterion", "subset_size", "patience", "floating", "fixed_features"}
# A number counts only while its check box is ticked.
SWITCHES = {
    "max_features": "limit_features",
    "cost": "set_cost",
    "gamma": "set_gamma",
    "patience": "stop_early",
}


def idle_settings(widget: Any) -> set[str]:
    """Those that have no say now. The form disables them, and the learner never sees them."""
    idle = _ruled_out(widget.selection, widget.kernel)
    if widget.method != "custom":
        idle |= SVM_SETTINGS | SEARCH_SETTINGS
    switches = {switch for setting, switch in SWITCHES.items() if setting in idle}
    unticked = {setting for setting, switch in SWITCHES.items() if not getattr(widget, switch)}
    return idle | switches | unticked


def _ruled_out(selection: str, kernel: str) -> set[str]:
    idle = SEARCH_SETTINGS | {"max_features"} if selection == "none" else set()
    return idle | {"gamma"} if kernel == "linear" else idle


def learner_keywords(widget: Any) -> dict[str, Any]:
    idle = idle_settings(widget)
    keywords = {"published": PAPER, "short": {"subset_size": "compact"}}.get(widget.method, {}) | {
        "selection": widget.selection,
        "class_weight": "balanced" if widget.balance_classes else None,
        "group_by": widget.group_by or None,
        "leave_out": tuple(widget.leave_out),
        "trusted": tuple(widget.trusted),
        "no_guess": tuple(widget.no_guess),
        "accept_misread": widget.accept_misread,
    }
    for setting in (SVM_SETTINGS | SEARCH_SETTINGS | {"max_features"}) - idle:
        value, keyword = getattr(widget, setting), "C" if setting == "cost" else setting
        keywords[keyword] = tuple(value) if isinstance(value, list) else value
    if "stop_early" not in idle and not widget.stop_early:
        keywords["patience"] = None
    return keywords


def method_note(widget: Any) -> str:
    if widget.selection == "none":
        return UNSELECTED_NOTE
    numbers = {"cost"} if widget.kernel == "linear" else {"cost", "gamma"}
    is_fixed = widget.kernel != "auto" and not numbers & idle_settings(widget)
    return PLAIN_NOTE if is_fixed else METHOD_NOTES[widget.method]


def described(keywords: dict[str, Any]) -> list[tuple[str, str]]:
    """The method and the learner's keywords in the form's words, for the report."""
    words = {key: (label, names[keywords[key]]) for key, (label, _, names) in CHOICES.items()}
    most, patience, group = keywords["max_features"], keywords["patience"], keywords["group_by"]
    stop = f"{patience} steps without gain" if patience else "The last feature"
    sample = f"At most {keywords['search_rows']:,} rows for a pair"
    words |= {
        "cost": ("Cost (C)", str(keywords["C"]).replace("auto", "Automatic")),
        "gamma": ("Gamma", str(keywords["gamma"]).replace("auto", "Automatic")),
        "max_features": ("Most features for each pair", str(most or "No limit")),
        "patience": ("Stop after", stop),
        "floating": ("Floating search", "Yes" if keywords["floating"] else "No"),
        "fixed_features": ("Always keep", ", ".join(keywords["fixed_features"]) or "None"),
        "balance": ("Small classes get equal weight", "Yes" if keywords["class_weight"] else "No"),
        "search_rows": ("Tune and search on", sample),
        "group_by": ("Keep together", GROUPINGS.get(group or "", f"Rows of one '{group}'")),
    }
    for setting, label in (
        ("leave_out", "Left out"),
        ("trusted", "Accepted without a stricter test"),
    ):
        if keywords[setting]:
            words[setting] = label, ", ".join(keywords[setting])
    idle = _ruled_out(keywords["selection"], keywords["kernel"])
    return [item for setting, item in words.items() if setting not in idle]
