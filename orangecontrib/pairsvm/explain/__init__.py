"""The figures, sentences and tables that explain a model, a pair and a row. No Qt here."""
