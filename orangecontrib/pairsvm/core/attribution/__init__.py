"""Why one row got its class, and whether it is like the training rows."""
