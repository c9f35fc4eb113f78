"""Aspect-based sentiment analysis that classifies every aspect of a text in one encoder pass."""

from pathlib import Path

__version__ = "0.1.0"

METRIC_PATH = str(Path(__file__).parent / "evaluation" / "absa_metric")
