"""The best do-it-yourself: the pair classifier in ONNX Runtime, with its transformer fusions and int8 weights."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer

# Its quickest start, without torch or transformers.
COMMAND = """
import json, sys, onnxruntime, tokenizers
record, tokenizer = json.load(open(sys.argv[2])), tokenizers.Tokenizer.from_file(f"{sys.argv[1]}/tokenizer.json")
tokenizer.enable_padding()
rows = tokenizer.encode_batch([(record["text"], aspect["term"]) for aspect in record["aspects"]])
session = onnxruntime.InferenceSession(f"{sys.argv[1]}/model.onnx")
fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
print(session.run(None, {one.name: [getattr(row, fields[one.name]) for row in rows] for one in session.get_inputs()}))
"""


def export_pairs(source: str, target: Path) -> None:
    # The optimizer recognises attention only in its eager form, as the TorchScript exporter writes it.
    model = AutoModelForSequenceClassification.from_pretrained(source, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(source)
    tokenizer.save_pretrained(target)
    example = tokenizer(["a text", "a longer text"], ["term", "term"], padding=True, return_tensors="pt")
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in example]
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path, axes = f"{folder}/model.onnx", {name: {0: "rows", 1: "tokens"} for name in names}
        torch.onnx.export(model, (), path, kwargs=dict(example), input_names=names, dynamic_axes=axes, dynamo=False)
        fused = optimize_model(path, "bert", model.config.num_attention_heads, model.config.hidden_size, opt_level=0)
        if fused.get_fused_operator_statistics()["Attention"] != model.config.num_hidden_layers:
            raise RuntimeError("The pair classifier's attention was not fused, so it would be unfairly slow")
        fused.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
        # Without `reduce_range`, int8 products overflow on processors that lack VNNI.
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused.model, target / "model.onnx", per_channel=True, reduce_range=True, extra_options=options)
    model.config.save_pretrained(target)


def onnx_session(model: str | bytes, threads: int | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or torch.get_num_threads()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def pair_logits(folder: str) -> Callable[[list[Any]], list[Any]]:
    """One batch on each core, which needs no synchronising; a lone batch gets every core."""
    one_core, every_core = onnx_session(f"{folder}/model.onnx", threads=1), onnx_session(f"{folder}/model.onnx")

    def logits(batches: list[Any]) -> list[Any]:
        session = one_core if len(batches) > 1 else every_core
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return list(pool.map(lambda batch: session.run(None, dict(batch.convert_to_tensors("np")))[0], batches))

    return logits
