"""The PairSVM category in Orange's toolbox."""

from pathlib import Path

NAME = "PairSVM"
DESCRIPTION = "A multiclass SVM that gives each pair of classes its own features."
ICON = "icons/PerPairSVM.svg"
BACKGROUND = "#FAC1D9"

WIDGET_HELP_PATH = ((str(Path(__file__).parent.parent / "help" / "index.html"), None),)
