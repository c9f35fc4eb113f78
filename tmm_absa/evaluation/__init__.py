"""Predicted records against gold ones."""
