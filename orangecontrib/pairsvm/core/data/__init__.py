"""The training rows: their scaling, their features and their folds."""
