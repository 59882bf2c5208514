"""What panel.py is built of: prices, the features on offer, and the fits of one table."""
