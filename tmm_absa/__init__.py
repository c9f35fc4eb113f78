"""Aspect-based sentiment analysis that classifies every aspect of a text in one encoder pass."""

import os
from pathlib import Path

__version__ = "0.5.0"

METRIC_PATH = str(Path(__file__).parent / "evaluation" / "absa_metric")

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
