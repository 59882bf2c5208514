"""The parts of the Export Model widget."""
