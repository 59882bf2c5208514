"""Bring older saved models up to date, one format at a time. Plain data in, plain data out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.data.features import feature_of_columns
from ..core.spread import draws, unmeasured
from ..predictor.description import WILD, all_nines

Plain = dict[str, Any]


def _from_format_1(old: Plain) -> Plain:
    """One unweighted SVM for each pair, on z-scores, with scores from the search's own folds."""
    options, problems = old["options"], old["problems"]
    centre, search = old["scaling"]["centre"], old["search_setting"]
    zeros, ones, most = (np.full(len(centre), value) for value in (0.0, 1.0, np.inf))
    configs = dict.fromkeys(_config_of(p["machine"], search["per_column"]) for p in problems)
    return {
        "options": options,
        "recipe": "first",
        "scaling": {
            "centre": centre,
            "width": old["scaling"]["spread"],
            "squashed": zeros > 0,
            "mean": zeros,
            "spread": ones,
            "clip_from": -most,
            "clip_to": most,
            "known_from": -most,
            "known_to": most,
        },
        "features": old["groups"],
        "class_shares": _class_shares(problems, len(old["class_order"])),
        "class_weights": old["class_weights"],
        "class_order": old["class_order"],
        "configs": tuple(_config(*each) for each in configs),
        "search_config": _config(*(search[key] for key in ("kernel", "C", "gamma", "per_column"))),
        "folds": options["cv"],
        "pairs": tuple(_pair(problem, len(options["fixed"])) for problem in problems),
        "profiles": None,
        "all_features_scores": tuple(problem["all_features_score"] for problem in problems),
    }


def _config_of(machine: Plain, relative: bool) -> tuple[str, float, float, bool]:
    columns = max(len(machine["columns"]), 1) if relative else 1
    return machine["kernel"], machine["C"], round(machine["gamma"] * columns, 10), relative


def _config(kernel: str, cost: float, gamma: float, relative: bool) -> Plain:
    return {"kernel": kernel, "C": cost, "gamma": gamma, "relative": relative, "rounds": 0}


def _class_shares(problems: list[Plain], classes: int) -> np.ndarray:
    """Only the sides' sizes were saved; the classes' follow from them."""
    members = [np.isin(range(classes), side) for problem in problems for side in problem["sides"]]
    rows = np.ravel([problem["rows"] for problem in problems])
    sizes = np.linalg.lstsq(np.array(members, float), rows, rcond=None)[0]
    return sizes / sizes.sum()


def _pair(problem: Plain, fixed: int) -> Plain:
    subset, machine = problem["subset"], problem["machine"]
    alone = bool(problem["picks"]) and len(subset) == fixed + len(problem["picks"])
    held_out = {"features": len(subset), "confusion": problem["confusion"]}
    unweighted = {"stretch": np.ones(len(machine["columns"]), np.float32)}
    return problem | {
        "weights": tuple(1 / len(subset) for _ in subset),
        "stand_ins": None,
        "picks_alone": held_out if alone else None,
        "whole": None if alone else held_out,
        "uses_picks_alone": alone,
        "machines": (machine | unweighted,),
    }


def _from_format_2(old: Plain) -> Plain:
    first = old["recipe"] == "first"  # tuned, but otherwise plain
    profiles, tables = old["profiles"], []

    def with_own_table(machine: Plain) -> Plain:
        """Each kept its own support vectors, already multiplied by its scales."""
        tables.append(machine["support_vectors"] / machine["stretch"][:, None])
        dims, support = map(np.arange, tables[-1].shape)
        return machine | {"table": len(tables) - 1, "dims": dims, "support": support}

    pairs = tuple(
        pair | {"machines": tuple(map(with_own_table, pair["machines"])), "coefficients": None}
        for pair in old["pairs"]
    )
    return old | {
        "pairs": pairs,
        "tables": tuple(tables),
        "linear": None,
        "typical": profiles["typical"] if profiles else _typical_support_vectors(old),
        "novelty": profiles and _novelty(profiles["territory"]),
        "recipe": "plain" if first else old["recipe"],
        "release": "0.1.0" if first else "0.2.0",
    }


def _novelty(old: Plain) -> Plain | None:
    """Its distance was a mean over the columns, to centres that were not whitened."""
    centres, width = old["centres"], len(old["spread"])
    if not width:
        return None
    axes = np.linalg.qr(centres.T)[0].T
    return {
        "origin": np.zeros(width, np.float32),
        "spread": old["spread"],
        "axes": axes,
        "whitener": np.eye(len(axes), dtype=np.float32),
        "centres": centres @ axes.T,
        "noise": 1.0,
        "ridge": 0.0,
        "class_means": np.zeros((1, 0)),
        "centre_limits": np.full(len(centres), width * max(old["reach"], 1e-6)),
        "mean_limit": 1.0,
    }


def _typical_support_vectors(old: Plain) -> Plain:
    """Each class's mean, from support vectors that are scaled rows."""
    classes = len(old["class_order"])
    sums, counts = np.zeros((2, classes, len(old["scaling"]["centre"])))
    for pair in old["pairs"]:
        (machine,) = pair["machines"]
        for side, sign in zip(pair["sides"], (1, -1), strict=True):
            vectors = machine["support_vectors"][:, sign * machine["coefficients"] > 0]
            sums[np.ix_(side, machine["columns"])] += vectors.sum(axis=1)
            counts[np.ix_(side, machine["columns"])] += vectors.shape[1]
    read = np.unique(np.concatenate([pair["machines"][0]["columns"] for pair in old["pairs"]]))
    rows = (sums / counts.clip(1))[:, read].astype(np.float32)
    return {"rows": rows, "classes": np.arange(classes), "shares": np.ones(classes)}


def _from_format_3(state: Plain) -> Plain:
    """One record held the predictor and its history, by all columns."""
    old = state["ensemble"]
    linear, width = old["linear"], len(old["scaling"]["centre"])
    classes, nothing = len(old["class_order"]), np.full(width, np.nan)
    profiles = old["profiles"] or {
        "quantiles": np.tile(nothing, (classes, 5, 1)),
        "means": np.tile(nothing, (classes, 1)),
        "lowest": nothing,
        "highest": nothing,
        "often_unknown": np.zeros(width, bool),
        "often_blank": False,
    }
    predictor = _predictor(old, profiles)
    ensemble = old | {
        "predictor": predictor,
        "options": old["options"] | {"no_guess": (), "tunes": old["recipe"] == "weighted"},
        "guesses": None,
        "varies": True,
        "linear": linear and linear | {"class_means": predictor["spread"]["means"]},
        "profiles": profiles | {"centres": old["scaling"]["centre"]},
        "held_out": unmeasured(classes, len(predictor["columns"]))._asdict(),
        "row_hashes": None,
    }
    absent = dict.fromkeys(("group_by", "left_out", "chosen_from"))
    validation = state.get("validation") and state["validation"] | {"fault": ""}
    return absent | state | {"ensemble": ensemble, "validation": validation}


def _predictor(old: Plain, profiles: Plain) -> Plain:
    pairs, linear, options = old["pairs"], old["linear"], old["options"]
    machines = [machine for pair in pairs for machine in pair["machines"]]
    read = [machine["columns"] for machine in machines]
    for pair in (each for each in pairs if each["coefficients"] is not None):
        read.append(linear["z_scores"]["columns"][pair["coefficients"] != 0])
    columns = np.unique(np.concatenate([[], *read])).astype(np.int64)
    scaling = {key: each[columns] for key, each in _with_nines_as_values(old["scaling"]).items()}

    starts = np.cumsum([0, *(table.shape[1] for table in old["tables"])])
    vectors = np.zeros((len(columns), starts[-1]), np.float32)

    def svm(machine: Plain) -> Plain:
        dims, table = np.searchsorted(columns, machine["columns"]), old["tables"][machine["table"]]
        support = starts[machine["table"]] + machine["support"].astype(np.int64)
        vectors[np.ix_(dims, support)] = table[np.ix_(machine["dims"], machine["support"])]
        return machine | {"dims": dims, "support": support, "scales": machine["stretch"]}

    coefficients = np.zeros((len(pairs), len(columns) * bool(linear)), np.float32)
    code = np.zeros((len(pairs), len(old["class_order"])), np.int8)
    for index, pair in enumerate(pairs):
        code[index, list(pair["sides"][0])], code[index, list(pair["sides"][1])] = 1, -1
        if pair["coefficients"] is not None:
            coefficients[index] = pair["coefficients"][_linear_order(linear, columns)]
    z_scores, spread = _spread(old, profiles, columns, scaling)
    by_sign = (options["decoding"], options["coding"], old["recipe"]) == ("vote", "ovo", "plain")
    return {
        "columns": columns,
        "features": feature_of_columns(old["features"])[columns],
        "scaling": scaling,
        "svms": tuple(tuple(map(svm, pair["machines"])) for pair in pairs),
        "vectors": vectors,
        "z_scores": z_scores,
        "code": code,
        "slopes": np.array([pair["slope"] for pair in pairs]),
        "coefficients": coefficients,
        "intercepts": np.array([pair["intercept"] for pair in pairs]),
        "decoding": "vote by sign" if by_sign else options["decoding"],
        "class_order": np.array(old["class_order"]),
        "class_weights": old["class_weights"],
        "share_factors": None,
        "costs": np.ones(len(old["class_order"])),
        "spread": spread,
        "learnt_gaps": profiles["often_unknown"][columns],
        "learnt_blanks": profiles["often_blank"],
    }


def _spread(
    old: Plain, profiles: Plain, columns: np.ndarray, scaling: Plain
) -> tuple[Plain, Plain]:
    """Z-scores, and how they vary, from the typical rows and any linear model's components."""
    middle, width, typical = scaling["centre"], scaling["width"], old["typical"]
    z_scores = {
        "centre": middle,
        "unit": width,
        "low": middle - WILD * width,
        "high": middle + WILD * width,
    }
    members = (typical["classes"] == np.arange(len(old["class_order"]))[:, None]) * typical[
        "shares"
    ]
    squashed = scaling["mean"] + scaling["spread"] * (members @ typical["rows"])
    means = np.where(scaling["squashed"], np.sinh(squashed), squashed)
    means = np.where(np.isnan(own := (profiles["means"][:, columns] - middle) / width), means, own)
    # Each column varies within the classes by what they leave of its variance.
    between = old["class_shares"] @ (means - old["class_shares"] @ means) ** 2
    within = np.sqrt(np.maximum(scaling["spread"] ** 2 - between, 0.1 * scaling["spread"] ** 2))
    z_scores["unit"], means = width * within, means / within
    loadings, noise = np.zeros((0, len(columns))), 1.0
    if linear := old["linear"]:
        order, known = _linear_order(linear, columns), linear["z_scores"]
        follows = known["noise"] <= 0.01  # a spectrum past the training range
        z_scores |= {
            key: known[key][order] for key in ("centre", "unit", *["low", "high"] * (not follows))
        }
        means, loadings, noise = (
            linear["class_means"][:, order],
            known["loadings"][:, order],
            known["noise"],
        )
    spread = {"means": means, "shares": old["class_shares"], "loadings": loadings, "noise": noise}
    sizes = np.bincount(owner := feature_of_columns(old["features"])[columns], minlength=1)
    ends = (profiles["lowest"][columns] == 0) & (profiles["highest"][columns] == 1)
    return z_scores, spread | {
        "draws": draws(loadings, noise),
        "yes_or_no": ends & (sizes[owner] > 1),
    }


def _linear_order(linear: Plain, columns: np.ndarray) -> np.ndarray:
    """Where the linear model had these columns."""
    own = linear["z_scores"]["columns"]
    return np.argsort(own)[np.searchsorted(np.sort(own), columns)]


def _with_nines_as_values(scaling: Plain) -> Plain:
    """A bound that was itself a code is_code a class, and stood 4 standard deviations out."""
    for side, bound, clip in ((-1, "known_from", "clip_from"), (1, "known_to", "clip_to")):
        is_code, edges = all_nines(scaling[bound]), scaling[clip].copy()
        position = np.sinh(scaling["mean"] + side * 4 * scaling["spread"])[is_code]
        far = scaling["centre"][is_code] + scaling["width"][is_code] * position
        edges[is_code] = side * np.maximum(side * far, side * edges[is_code])
        scaling = scaling | {clip: edges}
    return scaling


def _from_format_4(state: Plain) -> Plain:
    added = {"variance": 1.0, "picks_aucs": None, "stricter_tests": ()}  # intervals stay as saved
    validation = state["validation"] and state["validation"] | added
    old = state["ensemble"]
    guesses = old["guesses"] and old["guesses"] | {"row_numbers": (), "spellings": ()}
    if novelty := old["novelty"]:
        centres = novelty["centres"] @ novelty["whitener"]
        novelty = novelty | {"centres": centres, "noise": novelty["noise"] + novelty["ridge"]}
    pairs = tuple(pair | {"step_aucs": (), "whole_auc": np.nan} for pair in old["pairs"])
    ensemble = old | {"guesses": guesses, "novelty": novelty, "pairs": pairs}
    absent = dict.fromkeys(("stem", "known_rows"))
    return absent | state | {"ensemble": ensemble, "validation": validation}


# By the format that each step reads. The first two changed only the ensemble.
UPGRADES: dict[int, Callable[[Plain], Plain]] = {
    1: lambda state: state | {"ensemble": _from_format_1(state["ensemble"])},
    2: lambda state: state | {"ensemble": _from_format_2(state["ensemble"])},
    3: _from_format_3,
    4: _from_format_4,
}
