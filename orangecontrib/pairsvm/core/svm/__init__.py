"""One binary SVM: solving, validating and calibrating it. All compiled code lives here."""
