"""The views of Learning Curve."""
