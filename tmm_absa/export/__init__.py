"""A trained model to an int8 model for ONNX Runtime, checked against the original."""
