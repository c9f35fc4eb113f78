"""A model folder or Hub id to an int8 model that answers as it does."""

import json
from pathlib import Path

import torch

from tmm_absa.data.options import ReadOptions
from tmm_absa.export.check_data import check_records
from tmm_absa.export.checking import Measure, answers, compare, format_measures
from tmm_absa.export.folder import claim, drafted
from tmm_absa.export.graph import save_graph
from tmm_absa.export.quantizing import quantize
from tmm_absa.inference import onnx_runtime
from tmm_absa.inference.loading import load_model, load_predictor, model_digest, read_config, read_scheme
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
    # Eager attention traces to plain operators in every family.
    network, tokenizer = load_model(model, attn_implementation="eager", dtype=torch.float32)
    source = model_digest(model)
    claim(output, source, overwrite)
    records = check_records(model, scheme, check_file, options)

    with drafted(output) as draft:
        original = torch_predictor(network, tokenizer)
        expected = answers(original, records, "Original")
        samples = Marked.of(records[:SMOOTHING_TEXTS], original.marker).windows
        note("Converting to int8")
        quantize(network, [window for windows in samples for window in windows[:4]])
        save_graph(network, draft / onnx_runtime.GRAPH)
        original.marker.tokenizer.save(str(draft / onnx_runtime.TOKENIZER))
        kept = {key: config[key] for key in ("model_type", "id2label", "tmm")}
        export = {"format": onnx_runtime.FORMAT, "source": source}
        (draft / "config.json").write_text(json.dumps({**kept, "export": export}, indent=2) + "\n")

        measures = compare(records, expected, answers(load_predictor(str(draft)), records, "int8"))
        _judge(model, measures)
    return measures


def _judge(model: str, measures: list[Measure]) -> None:
    if not measures:
        raise UserError(f"{model} finds no aspects in these texts, so they show nothing: give another --check_file")
    if not all(measure.passes for measure in measures):
        raise UserError(
            f"In int8 the answers of {model} move too far, so nothing was written.\n{format_measures(measures)}\n"
            "Predict with the original. If the miss is narrow, a larger --check_file shows whether it was chance."
        )
    if (count := max(measure.count for measure in measures)) < FEW_ASPECTS:
        note(f"{count:,} aspects are too few to show a loss of half a point; a --check_file with {FEW_ASPECTS} can.")
