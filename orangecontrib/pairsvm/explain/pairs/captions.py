"""What a figure shows, for its caption."""

from collections.abc import Sequence

from ..sentences import counted
from . import model_text, source_text
from .stability import DOUBTFUL, RESAMPLES, STEADY, times
from .summary import Summary

TABLE = "Tables count each class's rows by the class that was predicted."
ROWS = "Plots show a pair's rows on the one or two features that tell it apart best."
SPECTRUM = (
    "Curves are the two classes' means, with the middle 80% of their rows shaded; below them are "
    "the first mean minus the second, and each column's weight in the pair's model. Diamonds mark "
    "the picks, and vertical bands their correlated neighbours."
)


def of_map(summary: Summary, features: Sequence[int] | None, shown: int, rows: int) -> str:
    """`features` are its columns, if it has such."""
    text = f"The pairs of classes of '{summary.target.name}', and what tells each apart."
    if shown < rows:
        text += f" The first {shown:,} of {rows:,} rows are shown."
    if features is None:
        return text
    text += f" Columns are {len(features):,} of {counted(len(summary.feature_names), 'feature')}."
    if not summary.order.any():
        return f"{text} A darker cell has more of the pair's weight."
    text += (
        " Cells give the order in which forward selection picked them, and how the class that is "
        "named first differs."
    )
    if summary.stability:
        return (
            f"{text} Fractions say in how many of {RESAMPLES} random halves of the rows the "
            f"feature or a correlated one was picked: filled cells have at least {times(STEADY)}, "
            f"and dashed ones under {times(DOUBTFUL)}."
        )
    doubted = any(summary.trust(pair, pick) for pair in summary.pairs for pick in pair.picks)
    return text + " Dashed cells are picks of pairs that may differ only by chance." * doubted


def of_scores(summary: Summary) -> str:
    if summary.validation is None:
        return "Counts come from training, and are optimistic."
    return (
        "Separation is the area under a pair's ROC curve, and ranges are 95% intervals. "
        f"{model_text.accuracy(summary)} {source_text.test(summary)} {source_text.doubt(summary)}"
    ).strip()
