"""A model folder or Hub id to an int8 model that answers as it does."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tmm_absa.data.options import ReadOptions
from tmm_absa.export.check_data import ASK, check_records
from tmm_absa.export.checking import Measure, answers, compare, format_measures
from tmm_absa.export.folder import claim, drafted
from tmm_absa.export.graph import save_graph
from tmm_absa.export.quantizing import ROUNDINGS, quantize
from tmm_absa.inference import onnx_runtime
from tmm_absa.inference.loading import load_model, load_predictor, model_digest, read_config, read_scheme
from tmm_absa.inference.marking import Window
from tmm_absa.inference.predictor import Marked
from tmm_absa.inference.torch_runtime import torch_predictor
from tmm_absa.messages import UserError, note

SMOOTHING_TEXTS = 64
FEW_ASPECTS = 600  # below this, the allowance for luck is wider than half a point


def export_model(
    model: str | Path,
    output: str | Path,
    check_file: str | Path | None = None,
    *,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> list[Measure]:
    """Write the export to `output` and return how far it moved. If that is too far, raise and write nothing."""
    model, output = str(model), Path(output)
    config = read_config(model)
    if "baseline" in config:
        raise UserError(f"{model} is a baseline, and only a model from `tmm train` can be exported")
    scheme = read_scheme(model, config)
    original = torch_predictor(*_load(model))
    source = model_digest(model)
    claim(output, source, overwrite)
    records = check_records(model, scheme, check_file, options)
    samples = [window for text in Marked.of(records[:SMOOTHING_TEXTS], original.marker).windows for window in text[:4]]
    expected = answers(original, records, "Original")
    del original

    with drafted(output) as draft:
        for rounding in ROUNDINGS:
            note(f"Converting to int8, with {rounding} rounding")
            _write(model, samples, draft, {"format": onnx_runtime.FORMAT, "source": source, "rounding": rounding})
            measures = compare(records, expected, answers(load_predictor(str(draft)), records, "int8"))
            if not measures:
                raise UserError(f"{model} finds no aspects in these texts, so they show nothing. {ASK}")
            if all(measure.passes for measure in measures):
                break
            note(format_measures(measures))
        else:
            raise UserError(
                f"In int8 the answers of {model} move too far, so nothing was written. Predict with the original. "
                "If the miss is narrow, a larger --check_file shows whether it was chance."
            )
    if (count := max(measure.aspects for measure in measures)) < FEW_ASPECTS:
        note(f"{count:,} aspects are too few to show a loss of half a point; a --check_file with {FEW_ASPECTS} can.")
    return measures


def _load(model: str) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    # Eager attention traces to plain operators in every family.
    return load_model(model, attn_implementation="eager", dtype=torch.float32)


def _write(model: str, samples: list[Window], folder: Path, export: dict[str, Any]) -> None:
    network, tokenizer = _load(model)
    quantize(network, samples, export["rounding"])
    save_graph(network, folder / onnx_runtime.GRAPH)
    tokenizer.backend_tokenizer.save(str(folder / onnx_runtime.TOKENIZER))
    config = {key: value for key, value in read_config(model).items() if key in ("model_type", "id2label", "tmm")}
    (folder / "config.json").write_text(json.dumps({**config, "export": export}, indent=2) + "\n")
