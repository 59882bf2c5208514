"""Take the training rows out of a fitted model. doc/method.md explains how."""
