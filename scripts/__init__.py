"""Tools for developers. Each module with a main() is a command: python -m scripts.NAME"""
