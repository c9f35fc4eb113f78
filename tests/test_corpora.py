import hashlib
import json
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tmm_absa.data import corpora
from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.messages import UserError


def write_xml(path, term):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"<sentences><sentence><text>{term} was good</text><aspectTerms>"
        f'<aspectTerm term="{term}" from="0" to="{len(term)}" polarity="positive"/>'
        "</aspectTerms></sentence></sentences>"
    )


def first_terms(corpus):
    return {split: records[0]["aspects"][0]["term"] for split, records in corpus.items()}


def labels(records):
    return Counter(aspect["label"] for record in records for aspect in record["aspects"])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("TMM_DATA_DIR", raising=False)
    monkeypatch.setattr(corpora.pooch, "os_cache", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache" / "tmm-absa"


@pytest.fixture
def server(tmp_path, cache, monkeypatch):
    """A stand-in for the authors' repository, on loopback."""
    for name in ("train", "val", "test"):
        file = f"MAMS-ATSA/raw/{name}.xml"
        write_xml(path := tmp_path / "served" / file, name)
        monkeypatch.setitem(corpora.MAMS_SHA256, file, hashlib.sha256(path.read_bytes()).hexdigest())
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(corpora, "MAMS_URL", f"http://127.0.0.1:{http.server_port}")
        yield http
        http.shutdown()


def go_offline(server):
    server.shutdown()
    server.server_close()


def test_mams_is_downloaded_once_and_then_works_offline(server):
    expected = {"train": "train", "validation": "val", "test": "test"}
    assert first_terms(load_corpus("mams-atsa")) == expected
    go_offline(server)
    assert first_terms(load_corpus("mams-atsa")) == expected


def test_a_download_with_another_checksum_is_refused_and_not_kept(server, cache, tmp_path):
    write_xml(tmp_path / "served/MAMS-ATSA/raw/train.xml", "altered")
    with pytest.raises(UserError, match="SHA-256"):
        load_corpus("mams-atsa")
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_damaged_cache_is_downloaded_again(server, cache):
    write_xml(cache / "mams/MAMS-ATSA/raw/train.xml", "damaged")
    assert first_terms(load_corpus("mams-atsa"))["train"] == "train"


def test_offline_it_says_which_files_to_put_where(server, cache):
    go_offline(server)
    with pytest.raises(UserError) as error:
        load_corpus("mams-atsa")
    assert f"train.xml, val.xml, test.xml in {cache / 'mams/MAMS-ATSA/raw'}" in str(error.value)
    assert "$TMM_DATA_DIR/mams/MAMS-ATSA/raw" in str(error.value)


def test_the_data_dir_comes_first(server, tmp_path, monkeypatch):
    write_xml(tmp_path / "mine/mams/MAMS-ATSA/raw/train.xml", "mine")
    monkeypatch.setenv("TMM_DATA_DIR", str(tmp_path / "mine"))
    assert first_terms(load_corpus("mams-atsa")) == {"train": "mine", "validation": "val", "test": "test"}


def test_semeval_names_the_missing_file_and_is_read_from_the_cache(cache):
    write_xml(cache / "semeval14/Laptop_Train_v2.xml", "keyboard")
    with pytest.raises(UserError, match=r"put Laptops_Test_Gold\.xml in .*semeval14"):
        load_corpus("semeval14-laptops")
    write_xml(cache / "semeval14/Laptops_Test_Gold.xml", "screen")
    assert first_terms(load_corpus("semeval14-laptops")) == {"train": "keyboard", "test": "screen"}


def test_an_unknown_name_lists_the_corpora():
    with pytest.raises(UserError, match=r"no corpus named 'mans'.*mams-atsa"):
        load_corpus("mans")


def test_a_data_set_of_records_comes_back_as_it_was_written(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    aspects = [{"term": "tea", "start": 5, "end": 8, "label": "positive"}, {"category": "food", "label": "positive"}]
    records = [{"id": "a", "text": "Good tea", "aspects": aspects}, {"id": "b", "text": "We left.", "aspects": []}]
    (folder := tmp_path / "reviews").mkdir()
    for split in ("train", "dev"):
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert load_corpus(str(folder)) == {"train": records, "validation": records}


def test_the_sample_has_three_splits():
    assert [split for split, records in load_corpus("sample").items() if records] == ["train", "validation", "test"]


def test_the_extra_sentences_repeat_none_of_the_samples():
    extra = load_corpus("sample-extra")["train"]
    sample = {record["text"] for records in load_corpus("sample").values() for record in records}
    assert len(extra) == 5271 and sample.isdisjoint(record["text"] for record in extra)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mams-atsa", {"train": 11186, "validation": 1332, "test": 1336}),
        ("mams-acsa", {"train": 7090, "validation": 888, "test": 901}),
        ("semeval14-restaurants", {"train": 3602 + 3518, "test": 1120 + 973}),
        ("semeval14-laptops", {"train": 2313, "test": 638}),
    ],
)
def test_the_real_corpora_have_their_published_counts(data_dir, name, counts):
    found = {split: labels(records) for split, records in load_corpus(name).items()}
    assert {split: count.total() - count["conflict"] for split, count in found.items()} == counts


def test_the_pinned_checksums_are_those_of_the_real_files(data_dir):
    digests = {
        file: hashlib.sha256((data_dir / "mams" / file).read_bytes()).hexdigest() for file in corpora.MAMS_SHA256
    }
    assert digests == corpora.MAMS_SHA256


@pytest.mark.parametrize(("task", "table_2"), [("atsa", (1089, 892, 1627)), ("acsa", (1000, 1100, 1613))])
def test_mams_small_is_whole_sentences_with_the_papers_counts(data_dir, task, table_2):
    full, small = load_corpus(f"mams-{task}"), load_corpus(f"mams-small-{task}")
    assert labels(small["train"]) == dict(zip(("positive", "negative", "neutral"), table_2, strict=True))
    by_id = {record["id"]: record for record in full["train"]}
    assert all(record == by_id[record["id"]] for record in small["train"])
    assert small["test"] == full["test"]


def test_a_file_looked_for_what_it_labels_anywhere():
    own = {"terms": True, "categories": []}
    records = [
        {"text": "a", "aspects": [{"category": "price"}, {"category": "food"}]},
        {"text": "b", "aspects": []},
        {"text": "c", "aspects": [], "annotated": own},
        {"text": "d"},
    ]
    inferred = {"terms": False, "categories": ["food", "price"]}
    nothing = {"terms": False, "categories": []}
    assert [record["annotated"] for record in with_annotated(records)] == [inferred, inferred, own, nothing]
    assert "annotated" not in records[0]
