"""Which features, weights and SVM configurations each pair gets."""
