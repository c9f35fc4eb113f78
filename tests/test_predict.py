import csv
import io
import json
import resource
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr

import pyarrow.parquet as pq
import pytest

from tmm_absa.cli import main
from tmm_absa.data.reading import read_records
from tmm_absa.inference import chunks, loading, writers
from tmm_absa.inference.predictor import Predictor

TEXTS = [
    "The tea was lovely.",
    "The staff were rude. Good price, though!",
    "",
    "枕头很软😀\u2028但是房间很吵",
    "The tea was lovely.",
]
REVIEWS = [{"id": f"r{number}", "text": text, "stars": number % 5} for number, text in enumerate(TEXTS * 4)]
TEA = {"text": "The hot tea was lovely but the iced tea was stale."}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def predict(source, model, output=None, *flags):
    main(["predict", str(source), "--model", str(model), *(["--output", str(output)] if output else []), *flags])
    return output


@pytest.fixture
def reviews(tmp_path):
    return write(tmp_path / "reviews.jsonl", REVIEWS)


@pytest.fixture
def calls(monkeypatch):
    """Chunks of four records, and the list of those predicted. Ctrl-C strikes when the list holds a None."""
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", 4)
    seen, real = [], Predictor.predict

    def watched(self, records):
        if seen and seen[0] is None and len(seen) == 3:
            seen.clear()
            raise KeyboardInterrupt
        seen.append(records[0]["id"])
        return real(self, records)

    monkeypatch.setattr(Predictor, "predict", watched)
    return seen


def stop_after_two_chunks(calls, *arguments):
    calls[:] = [None]
    with pytest.raises(SystemExit, match="130"):
        predict(*arguments)


def test_each_row_gives_one_record_in_order_with_its_columns(reviews, absa_model, tmp_path, capsys):
    output = predict(reviews, absa_model, tmp_path / "new/out.jsonl")
    assert read(output) == loading.load_predictor(str(absa_model)).predict(REVIEWS)
    assert [{key: record[key] for key in REVIEWS[0]} for record in read(output)] == REVIEWS
    assert {path.name for path in output.parent.iterdir()} == {"out.jsonl", ".out.jsonl.job"}
    printed = capsys.readouterr()
    assert printed.out == "" and "20/20" in printed.err
    predict(reviews, absa_model)
    assert capsys.readouterr().out == output.read_text()


def test_aspects_that_get_no_label_are_counted(atsa_model, tmp_path, capsys):
    asked = [TEA | {"aspects": [{"term": "tea"}, {"term": "warranty"}, {"category": "food"}]}, TEA | {"aspects": []}]
    predict(write(tmp_path / "asked.jsonl", asked), atsa_model)
    notes = capsys.readouterr().err
    for expected in (
        "Labelled 2 aspects in 2 texts",
        "`found: false`: 1.",
        "does not judge: 1.",
        "looks for some): 1.",
    ):
        assert expected in notes


def test_find_ignores_the_given_aspects(absa_model, tmp_path):
    given = write(tmp_path / "given.jsonl", [TEA | {"aspects": [{"term": "tea", "start": 8, "end": 11}]}])
    [labelled] = read(predict(given, absa_model, tmp_path / "labelled.jsonl"))
    assert [aspect["start"] for aspect in labelled["aspects"]] == [8] and "annotated" not in labelled
    raw = predict(write(tmp_path / "raw.jsonl", [TEA]), absa_model, tmp_path / "from-raw.jsonl")
    assert read(predict(given, absa_model, tmp_path / "found.jsonl", "--find")) == read(raw)


def test_a_model_that_cannot_find_aspects_names_absa_before_it_writes(atsa_model, tmp_path, calls):
    source = write(tmp_path / "in.jsonl", [TEA | {"aspects": [{"term": "tea"}]}] * 9 + [TEA | {"id": "last"}])
    with pytest.raises(SystemExit, match=r"record last of .*in\.jsonl.*--task absa"):
        predict(source, atsa_model, tmp_path / "out.jsonl")
    assert not calls and list(tmp_path.iterdir()) == [source]


def test_a_bad_row_is_refused_before_the_model_loads(reviews, tmp_path):
    write(reviews, [*REVIEWS, TEA | {"aspects": [{"term": "coffee", "start": 900, "end": 906, "label": "positive"}]}])
    with pytest.raises(SystemExit, match=r"(?s)reviews\.jsonl.*21"):
        predict(reviews, tmp_path / "no-such-model", tmp_path / "out.jsonl")


@pytest.mark.parametrize(
    ("output", "flags", "message"),
    [
        ("reviews.jsonl", ["--overwrite"], "would overwrite the input"),
        ("out.xlsx", [], "ends in one of"),
        ("out.jsonl", ["--device", "abacus"], "no device 'abacus'"),
    ],
)
def test_mistaken_flags_are_refused(reviews, absa_model, tmp_path, output, flags, message):
    with pytest.raises(SystemExit, match=message):
        predict(reviews, absa_model, tmp_path / output, *flags)
    assert list(tmp_path.iterdir()) == [reviews] and read(reviews) == REVIEWS


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
@pytest.mark.parametrize("torn_end", [b"", b'{"id": "r8"}\n{"id": "r9", "te', b"\0\0\0\n" * 5])
def test_a_stopped_run_carries_on_to_the_same_bytes(reviews, absa_model, tmp_path, calls, suffix, torn_end):
    whole, output = predict(reviews, absa_model, tmp_path / f"whole{suffix}"), tmp_path / f"out{suffix}"
    stop_after_two_chunks(calls, reviews, absa_model, output)
    assert not output.exists()
    with (tmp_path / f"out{suffix}.partial").open("ab") as partial:
        partial.write(torn_end)
    assert predict(reviews, absa_model, output).read_bytes() == whole.read_bytes()
    assert calls == ["r8", "r12", "r16"]
    assert not list(tmp_path.glob("*.partial"))


@contextmanager
def disk_full_at(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with redirect_stderr(io.StringIO()):  # pytest's own capture is a file too
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_is_a_plain_error_and_the_run_carries_on(reviews, absa_model, tmp_path, calls):
    whole, output = predict(reviews, absa_model, tmp_path / "whole.jsonl"), tmp_path / "out.jsonl"
    for size, mend in (100, "set TMPDIR"), (whole.stat().st_size - 1, "the same command carries on"):
        with pytest.raises(SystemExit, match=mend), disk_full_at(size):
            predict(reviews, absa_model, output)
        assert not output.exists()
    calls.clear()
    assert predict(reviews, absa_model, output).read_bytes() == whole.read_bytes()
    assert calls == ["r16"]


@pytest.mark.parametrize("changed", ["input", "model"])
def test_another_input_or_model_is_never_appended(reviews, absa_model, tmp_path, calls, changed):
    model, output = shutil.copytree(absa_model, tmp_path / "model"), tmp_path / "out.jsonl"
    stop_after_two_chunks(calls, reviews, model, output)
    kept = (tmp_path / "out.jsonl.partial").read_bytes()
    if changed == "input":
        write(reviews, [*REVIEWS[:-1], REVIEWS[-1] | {"stars": 0}])
    else:
        weights = bytearray((model / "model.safetensors").read_bytes())
        weights[-4] ^= 1
        (model / "model.safetensors").unlink()
        (model / "model.safetensors").write_bytes(weights)
    with pytest.raises(SystemExit, match=f"another {changed}"):
        predict(reviews, model, output)
    assert (tmp_path / "out.jsonl.partial").read_bytes() == kept
    assert len(read(predict(reviews, model, output, "--overwrite"))) == 20
    assert calls[0] == "r0"


def test_a_finished_command_does_nothing_and_other_files_need_overwrite(reviews, absa_model, tmp_path, calls):
    output = predict(reviews, absa_model, tmp_path / "out.jsonl")
    calls.clear()
    predict(reviews, absa_model, output)
    assert not calls
    output.write_text("my own notes")
    with pytest.raises(SystemExit, match="--overwrite"):
        predict(reviews, absa_model, output)
    stop_after_two_chunks(calls, reviews, absa_model, output, "--overwrite")
    assert output.read_text() == "my own notes"
    assert len(read(predict(reviews, absa_model, output, "--overwrite"))) == 20
    assert calls[0] == "r8"


def test_two_runs_never_write_one_output(reviews, absa_model, tmp_path, monkeypatch):
    output = tmp_path / "out.jsonl"
    monkeypatch.setattr(Predictor, "predict", lambda *_: predict(reviews, absa_model, output))
    with pytest.raises(SystemExit, match="Another run is writing"):
        predict(reviews, absa_model, output)


def test_two_cpu_ranks_write_one_ordered_output(absa_model, tmp_path):
    records = [{"id": str(number), "text": TEXTS[number % 5]} for number in range(2 * chunks.CHUNK_RECORDS + 7)]
    source, output = write(tmp_path / "in.jsonl", records), tmp_path / "two.jsonl"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port} -m tmm_absa"
    command = ["predict", source, "--model", absa_model, "--output", output, "--use_cpu"]
    run = subprocess.run([sys.executable, *launch.split(), *command], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("Sharing the work among 2 processes") == 1
    for shared, alone in zip(read(output), read(predict(source, absa_model, tmp_path / "one.jsonl")), strict=True):
        scores = [[aspect.pop("score") for aspect in record["aspects"]] for record in (shared, alone)]
        assert shared == alone and scores[0] == pytest.approx(scores[1], abs=2e-4)


FOUND = [
    {
        "id": "a",
        "text": '=HYPERLINK("x")\nGood tea',
        "category": "kettles",
        "=sum": -1,
        "aspects": [
            {"term": "tea", "start": 21, "end": 24, "label": "-1", "score": 0.5},
            {"category": "food", "label": "1", "score": 1.0, "evidence": [0, 15]},
        ],
        "annotated": {"terms": True, "categories": ["food"]},
    },
    {"id": "b", "text": "枕头", "tags": ["new"], "aspects": []},
]


def test_csv_has_a_row_for_each_aspect_and_text_stays_text(tmp_path):
    writers.write_csv(write(tmp_path / "found.jsonl", FOUND), tmp_path / "view.csv")
    with (tmp_path / "view.csv").open(encoding="utf-8-sig", newline="") as file:
        term, category, empty = csv.DictReader(file)
    assert (term["text"], term["'=sum"], term["aspect_label"]) == ("'" + FOUND[0]["text"], "-1", "-1")
    assert (category["category"], category["aspect_category"]) == ("kettles", "food")
    assert category["aspect_evidence"] == '\'=HYPERLINK("x")'
    assert (empty["text"], empty["tags"], empty["aspect_label"]) == ("枕头", '["new"]', "")


def test_parquet_reads_back_as_the_same_records(tmp_path):
    source = write(tmp_path / "found.jsonl", FOUND)
    writers.write_parquet(source, tmp_path / "found.parquet")
    expected, back = (
        [{k: v for k, v in r.items() if v is not None} for r in read_records(file)]
        for file in (source, tmp_path / "found.parquet")
    )
    assert back == expected


@pytest.mark.parametrize("block_bytes", [1, 1 << 20])
@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([None, 4, 4.5], [None, 4.0, 4.5]),
        ([4, "n/a", True], ["4", "n/a", "true"]),
        ([1, 2**70], ["1", str(2**70)]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([True, 0.5], ["true", "0.5"]),
        ([[], ["a"]], [[], ["a"]]),
        ([{}, None], ["{}", None]),
        ([None, None], [None, None]),
    ],
)
def test_a_parquet_column_holds_every_value_of_the_file(tmp_path, monkeypatch, block_bytes, values, stored):
    monkeypatch.setattr(writers, "BLOCK_BYTES", block_bytes)
    records = [{"id": "a", "text": "", "own": value, "aspects": [{"category": "c", "own": value}]} for value in values]
    writers.write_parquet(write(tmp_path / "in.jsonl", records), tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert [row["own"] for row in rows] == [row["aspects"][0]["own"] for row in rows] == stored
