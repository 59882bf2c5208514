"""The figures and sentences that explain a model. No Qt here."""
