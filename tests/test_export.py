import json
import os
import re
import shutil
import subprocess
import sys
from itertools import cycle
from threading import Thread

import numpy as np
import onnx_ir as ir
import pytest
from mock_hub import TOKEN, MockHub, Repository
from runs import ROOT
from toys import save_backbone, toy_records, write_records

from modeling_tmm import MODEL_CLASSES
from tmm_absa.cli import main
from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.export import check_data, quantizing
from tmm_absa.export.checking import compare
from tmm_absa.export.exporting import export_model
from tmm_absa.export.graph import save_graph
from tmm_absa.inference.ensemble import load_ensemble
from tmm_absa.inference.loading import load_model, load_predictor
from tmm_absa.inference.onnx_runtime import onnx_predictor
from tmm_absa.inference.predictor import Marked
from tmm_absa.inference.scheme import Scheme
from tmm_absa.inference.torch_runtime import torch_predictor
from tmm_absa.messages import UserError
from tmm_absa.training.backbone import prepare

RECORDS = toy_records(60, seed=5)
RAW = [{"text": record["text"]} for record in RECORDS]
FILES = {"config.json", "model.onnx", "tokenizer.json"}


@pytest.fixture(scope="module")
def check_file(tmp_path_factory):
    return write_records(tmp_path_factory.mktemp("check") / "check.jsonl", RECORDS)


@pytest.fixture(scope="module")
def exported(absa_model, check_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports") / "new" / "int8"
    main(["export", "--model", str(absa_model), "--output", str(folder), "--check_file", str(check_file)])
    return folder


def nearly(records, tolerance=0.03):
    def loose(aspect):
        return aspect | {"score": pytest.approx(aspect["score"], abs=tolerance)} if "score" in aspect else aspect

    return [record | {"aspects": list(map(loose, record["aspects"]))} for record in records]


def test_an_export_finds_and_labels_as_the_original_and_joins_it_in_an_ensemble(exported, absa_model):
    expected = nearly(load_predictor(str(absa_model)).predict(RAW[:20] + RECORDS[:20]))
    assert load_predictor(str(exported)).predict(RAW[:20] + RECORDS[:20]) == expected
    assert load_ensemble([exported, absa_model]).predict(RAW[:20] + RECORDS[:20]) == expected


def test_an_answer_does_not_depend_on_other_texts_or_on_threads(exported, monkeypatch):
    predictor = load_predictor(str(exported))
    alone = [predictor.predict([record])[0] for record in RAW]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert predictor.predict(RAW) == alone


@pytest.mark.parametrize(
    ("family", "task", "rounding"),
    list(zip(MODEL_CLASSES, cycle(["acsa", "atsa", "absa", "absa"]), cycle(["fast", "fine"]))),
)
def test_every_family_and_task_keeps_its_probabilities_at_any_length(family, task, rounding, tmp_path):
    settings = {"initializer_range": 0.1, "local_attention": 16}
    if family == "deberta-v2":
        settings |= {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 16}
        settings |= {"share_att_key": True, "position_biased_input": False, "norm_rel_ebd": "layer_norm"}
    model, tokenizer, _ = prepare(str(save_backbone(tmp_path, family, **settings)), task, with_annotated(RECORDS))
    model.set_attn_implementation("eager")
    original = torch_predictor(model, tokenizer)
    asked = [{"term": "tea"}, {"category": "food"}]
    extremes = [{"text": text, "aspects": asked} for text in ("tea", "the tea was lovely and " * 60)]
    marked = Marked.of(RECORDS[:10] + extremes, original.marker)
    expected = list(original.outputs(marked))

    quantizing.quantize(model, [window for windows in marked.windows[:10] for window in windows], rounding)
    save_graph(model, tmp_path / "model.onnx")
    tokenizer.backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
    fast = onnx_predictor(tmp_path / "model.onnx", tmp_path / "tokenizer.json", original.marker.scheme)
    got = list(fast.outputs(marked))
    wanted = np.concatenate([padded[: len(rows)] for rows, padded in zip(got, expected, strict=True)])
    np.testing.assert_allclose(np.concatenate(got), wanted, atol=wanted.std(0).max() / 4)


def test_the_weights_cannot_overflow_without_vnni_and_the_last_layer_runs_on_aspects_alone(exported):
    nodes = list(ir.load(exported / "model.onnx").graph)
    products = [node for node in nodes if node.op_type == "DynamicQuantizeMatMul"]
    assert len(products) == 12
    assert all(2 * 255 * abs(node.inputs[1].const_value.numpy().astype(int)).max() < 2**15 for node in products)
    assert products[-3].inputs[0].producer().op_type == "GatherND"


def test_it_holds_no_text_and_no_path(exported):
    assert {path.name for path in exported.iterdir()} == FILES
    content = b"".join(path.read_bytes() for path in exported.iterdir())
    for private in [sys.prefix, exported.parents[2].name, *(record["text"] for record in RECORDS)]:
        assert private.encode() not in content


def test_it_predicts_from_the_hub_without_torch(exported, tmp_path):
    source, output = write_records(tmp_path / "raw.jsonl", RAW), tmp_path / "out.jsonl"
    program = "import sys; sys.modules.update(torch=None, transformers=None); from tmm_absa.cli import main; main()"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    with MockHub() as hub:
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        hub.repositories["me/int8"] = Repository(True, {name: (exported / name).read_bytes() for name in FILES})
        environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": TOKEN}
        run = subprocess.run(
            [sys.executable, "-c", program, "predict", source, "--model", "me/int8", "--output", output],
            env=environment | {"HF_HUB_DISABLE_TELEMETRY": "1"},
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert run.returncode == 0, run.stderr
    expected = [record["aspects"] for record in load_predictor(str(exported)).predict(RAW)]
    assert [json.loads(line)["aspects"] for line in output.read_text().splitlines()] == expected


def test_a_model_that_moves_too_far_leaves_nothing(absa_model, tmp_path, monkeypatch, capsys):
    unlabelled = write_records(tmp_path / "raw.jsonl", RAW)
    monkeypatch.setattr(quantizing.Int8Linear, "largest_weight", 0.4)  # every weight rounds to nothing
    monkeypatch.delitem(quantizing.ROUNDINGS, "fine")
    with pytest.raises(UserError, match="move too far"):
        export_model(absa_model, tmp_path / "new" / "int8", unlabelled)
    assert list(tmp_path.iterdir()) == [unlabelled]
    assert re.search("found aspects: answers changed.*too far", capsys.readouterr().err)


def test_only_an_export_is_replaced_when_asked_and_fine_rounding_follows_a_miss(
    exported, atsa_model, absa_model, check_file, tmp_path, monkeypatch
):
    (tmp_path / "notes.txt").write_text("mine")
    for foreign in (atsa_model, absa_model, tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(UserError, match="not an export"):
            export_model(atsa_model, foreign, check_file, overwrite=True)
    earlier = shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    with pytest.raises(UserError, match=r"another model.*--overwrite"):
        export_model(atsa_model, earlier, check_file)
    monkeypatch.setattr(quantizing.Int8Linear, "largest_weight", 0.4)  # so that only the second try passes
    export_model(atsa_model, earlier, check_file, overwrite=True)
    assert json.loads((earlier / "config.json").read_text())["export"]["rounding"] == "fine"
    assert {path.name for path in earlier.iterdir()} == FILES | {"notes.txt"}
    assert load_predictor(str(earlier)).task == "atsa"


def answered(count, wrong=0, score=0.5):
    aspects = [{"category": "food", "label": "bad" if at < wrong else "good", "score": score} for at in range(count)]
    return [{"text": "Tea", "aspects": [aspect]} for aspect in aspects]


@pytest.mark.parametrize(
    ("count", "wrong", "score", "failed"),
    [
        (2000, 10, 0.5, []),
        (2000, 11, 0.5, ["accuracy lost"]),
        (2000, 64, 0.5, ["answers changed", "accuracy lost"]),
        (30, 1, 0.5, []),
        (30, 1, 0.98, ["mean change of score"]),
        (30, 4, 0.5, ["answers changed", "accuracy lost"]),
    ],
)
def test_half_a_point_is_the_limit_and_a_small_set_may_lose_only_near_ties(count, wrong, score, failed):
    original = answered(count, score=score)
    measures = compare(original, {"given": original}, {"given": answered(count, wrong, score)})
    names = [measure.name.split(": ")[-1].split(",")[0] for measure in measures if not measure.passes]
    assert names == failed


def test_the_runs_validation_data_is_read_again_or_else_a_file_is_asked_for(tmp_path):
    scheme = Scheme("atsa", ["negative", "positive"], terms=True)

    def validation(*corpora):
        data = {split: {"corpora": corpora} for split in ("train", "validation")}
        released = json.loads((ROOT / "results/mams-atsa-minilm/seed-1.json").read_bytes())
        (tmp_path / "run.json").write_text(json.dumps(released | {"data": data}))
        return {record["text"] for record in check_data.check_records(str(tmp_path), scheme, None, None)}

    texts = validation("sample")
    assert len(texts) > 100 and texts <= {record["text"] for record in load_corpus("sample")["validation"]}
    with pytest.raises(UserError, match="--check_file"):
        validation("sample", None)
    write_records(tmp_path / check_data.KEPT_VALIDATION, RECORDS)
    assert validation(None) == {record["text"] for record in RECORDS if record["aspects"]}


def test_mistakes_are_named(exported, atsa_model, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="nothing for an atsa model to label"):
        export_model(atsa_model, tmp_path / "out", write_records(tmp_path / "raw.jsonl", RAW))
    with pytest.raises(UserError, match="can only predict"):
        load_model(str(exported))
    damaged = shutil.copytree(exported, tmp_path / "damaged")
    (damaged / "model.onnx").write_text("version https://git-lfs")
    with pytest.raises(UserError, match="export it again"):
        load_predictor(str(damaged))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for command in (["predict", tmp_path / "raw.jsonl"], ["export", "--output", tmp_path / "out"]):
        with pytest.raises(SystemExit, match=r"needs onnxruntime.*tmm-absa\[onnx\]"):
            main([*map(str, command), "--model", str(exported)])
