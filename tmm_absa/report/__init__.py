"""Predicted records as pages for people."""
