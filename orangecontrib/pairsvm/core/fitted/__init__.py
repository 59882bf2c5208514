"""Frozen records that predict, and know nothing of training."""
