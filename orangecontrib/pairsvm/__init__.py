"""Orange3-PairSVM: a multiclass SVM that gives each pair of classes its own features."""
