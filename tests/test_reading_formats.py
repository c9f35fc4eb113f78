import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import read

from tmm_absa.data.labels import canonical_label
from tmm_absa.data.reading import read_records
from tmm_absa.files import json_lines
from tmm_absa.inference.writers import write_parquet
from tmm_absa.messages import UserError

SOUP = {"term": "soup", "start": 5, "end": 9, "label": "positive"}
FOOD_SOUP = SOUP | {"category": "Food"}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def aspects_of(records):
    return [record.get("aspects") for record in records]


RECORDS = [
    {"id": "a", "text": "Good soup", "aspects": [SOUP | {"score": 0.5}, {"term": "tea", "found": False}]},
    {
        "id": "b",
        "text": "Rated [AS] good </s>",
        "aspects": [{"category": "food", "label": "conflict", "evidence": [0, 5]}],
    },
    {"id": "c", "text": "", "aspects": [], "annotated": {"terms": True, "categories": ["food"]}, "review_id": "r"},
    {"id": "d", "text": "Nobody looked", "sentiment": "positive"},
    {"id": "e", "text": "Good wifi/parking", "aspects": [{"term": "wifi", "start": 5, "end": 9}, {"term": "lift"}]},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(*RECORDS)),
        ("a.json", lines(*RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a", json.dumps({"version": 1, "data": RECORDS})),
    ],
)
def test_records_pass_through(name, content):
    assert read(name, content) == RECORDS


def test_plain_strings_stay_strings():
    assert aspects_of(read("a.jsonl", lines({"text": "Good soup", "aspects": ["soup", "tea"]}))) == [["soup", "tea"]]


def test_labels_in_a_list_of_their_own_or_by_category():
    paired = lines({"text": "Good soup", "aspects": ["soup"], "labels": ["positive"]})
    assert aspects_of(read("a.jsonl", paired)) == [[SOUP]]
    by_category = lines({"text": "Good soup", "sentiments": {"soup": "positive"}})
    for records in (read("a.jsonl", paired, category_column="aspects"), read("a.jsonl", by_category)):
        assert aspects_of(records) == [[{"category": "soup", "label": "positive"}]]


def test_a_review_that_is_only_a_rating_is_a_blank_text():
    records = read("a.json", lines({"overall": 5, "reviewText": "Boils very fast"}, {"overall": 1}))
    assert records[1] == {"id": "2", "text": "", "overall": 1}


def test_a_dataset_and_its_parquet_file(tmp_path):
    import datasets

    keys = dict.fromkeys(key for record in RECORDS for key in record)
    dataset = datasets.Dataset.from_dict({key: [record.get(key) for record in RECORDS] for key in keys})
    dataset.to_parquet(tmp_path / "a.parquet")
    expected = [{"sentiment": None} | record for record in RECORDS]
    assert list(read_records(dataset)) == list(read_records(tmp_path / "a.parquet")) == expected

    columns = {"text": ["Good soup"], "span": ["soup"], "label": [1]}
    numbered = datasets.Dataset.from_dict(columns).cast_column("label", datasets.ClassLabel(names=["neg", "pos"]))
    assert aspects_of(read_records(numbered)) == [[SOUP]]


@pytest.mark.parametrize(
    ("text", "term", "start", "end", "expected"),
    [
        ("Good soup", "soup", 6, 10, 5),  # a leading space was stripped
        ("Good soup", "soup", 5, 8, 5),  # an inclusive end
        ("😀😀😀 tea tea", "tea", 7, 10, 4),  # UTF-16 units, nearer to the wrong occurrence
        ("Good soup, more soup", "SOUP", 14, 18, 16),
        ("Two soups, then one soup", "soup", 5, 9, 4),
    ],
)
def test_offsets_that_miss_are_mended_and_counted(capsys, text, term, start, end, expected):
    [record] = read("a.jsonl", lines({"text": text, "aspects": [{"term": term, "start": start, "end": end}]}))
    assert record["aspects"] == [{"term": term.lower(), "start": expected, "end": expected + len(term)}]
    assert "offsets mended: 1" in capsys.readouterr().err


@given(words=st.lists(st.text("abÉ😀房", min_size=1, max_size=4), min_size=1, max_size=8), data=st.data())
def test_a_mended_span_always_holds_its_term(words, data):
    term, text = data.draw(st.sampled_from(words)), " ".join(words)
    start = data.draw(st.integers(-3, len(text) + 3))
    row = {"text": text, "aspects": [{"term": term, "start": start, "end": start + len(term)}]}
    [[aspect]] = aspects_of(read("a.jsonl", lines(row)))
    assert aspect["start"] >= 0
    assert text[aspect["start"] : aspect["end"]] == aspect["term"] == term


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["Pos", "POS ", "positive", "neg."], ["positive", "positive", "positive", "negative"]),
        ([1, 0, -1, "+1", "1.0"], ["positive", "neutral", "negative", "positive", "positive"]),
        ([1, 2, 3, 4.0, 5], ["1", "2", "3", "4", "5"]),
        ([0, 1], ["0", "1"]),
        ([0, 1, 2], ["0", "1", "2"]),
        ([-1, 0, 1, 2, -2], ["-1", "0", "1", "2", "-2"]),
        (["Très bon", "très  BON", "好", "conflict"], ["Très bon", "Très bon", "好", "conflict"]),
    ],
)
def test_labels_come_from_the_data(written, expected):
    rows = "text,term,label\n" + "".join(f"Soup no. {index},soup,{label}\n" for index, label in enumerate(written))
    assert [aspects[0]["label"] for aspects in aspects_of(read("a.csv", rows))] == expected


def test_a_number_alone_is_no_polarity():
    assert [canonical_label(value) for value in (1, 0, "-1", 2.0, " Neu")] == ["1", "0", "-1", "2", "neutral"]


def test_a_sign_long_after_the_first_rows_is_not_a_third_class():
    rows = "text,category,label\n" + "".join(f"Text {index},food,{index % 2}\n" for index in range(20_001))
    with pytest.raises(UserError, match=r"row 20003: label -1 .*--label_map"):
        read("a.csv", rows + "Last,food,-1\n")


def test_semeval_2014():
    xml = """<sentences><sentence id="s1"><text>Good soup</text>
      <aspectTerms><aspectTerm term="soup" polarity="positive" from="5" to="9"/></aspectTerms>
      <aspectCategories><aspectCategory category="food"/></aspectCategories></sentence>
      <sentence><text>Tea &amp; rain</text></sentence></sentences>"""
    assert read("a.xml", xml) == [
        {"id": "s1", "text": "Good soup", "aspects": [SOUP, {"category": "food"}]},
        {"id": "2", "text": "Tea & rain", "aspects": []},
    ]
    with pytest.raises(UserError, match=r"a\.xml, line 2: the term 'stew'"):
        read("a.xml", xml.replace('"soup"', '"stew"'))


def test_semeval_2016_with_targets_without_them_and_for_whole_reviews():
    xml = """<Reviews><Review rid="r1"><sentences><sentence id="r1:0"><text>Good soup</text><Opinions>
      <Opinion target="soup" category="Food" polarity="positive" from="5" to="9"/>
      <Opinion target="NULL" category="Place" polarity="positive" from="0" to="0"/>
      <Opinion category="Price" polarity="neutral"/></Opinions></sentence></sentences></Review>
      <Review rid="r2"><sentences><sentence><text>Slow.</text></sentence><sentence><text>Loud.</text></sentence>
      </sentences><Opinions><Opinion category="Place" polarity="negative"/></Opinions></Review></Reviews>"""
    sentence, review = read("a.xml", xml)
    assert sentence["review_id"] == "r1"
    assert sentence["aspects"] == [
        FOOD_SOUP,
        {"category": "Place", "label": "positive"},
        {"category": "Price", "label": "neutral"},
    ]
    assert (review["text"], review["aspects"]) == ("Slow. Loud.", [{"category": "Place", "label": "negative"}])


def test_xml_that_marks_nothing_has_not_been_looked_at():
    assert aspects_of(read("a.xml", "<sentences><sentence><text>Good soup</text></sentence></sentences>")) == [None]


def test_several_placeholders_are_one_aspect():
    [record] = read("a.raw", "$T$ rocks, I love $T$\nZentro\n1\n")
    assert record["text"] == "Zentro rocks, I love Zentro"
    assert record["aspects"] == [{"term": "Zentro", "start": 0, "end": 6, "label": "positive"}]


def test_items_of_one_sentence_are_one_record():
    [record] = read("a.seg", "Good $T$ , bad tea\r\nsoup\r\n1\r\n\r\nGood soup , bad $T$\r\ntea\r\n-1\r\n")
    assert record["aspects"] == [SOUP, {"term": "tea", "start": 16, "end": 19, "label": "negative"}]


def test_an_item_that_lacks_a_line_does_not_shift_the_others():
    items = "Bad $T$\nNegative\nGood $T$\nsoup\nPositive\n"
    with pytest.raises(UserError, match="line 1: an item is three lines"):
        read("a.txt", items)
    assert aspects_of(read("a.txt", items, skip_bad_rows=True)) == [[SOUP]]


@pytest.mark.parametrize("line", ["Good [ASP]soup[ASP] !sent! Positive", "Good [B-ASP]soup[E-ASP] $LABEL$ Positive"])
def test_pyabsa_marked_lines(line):
    assert read("a.inference", line) == [{"id": "1", "text": "Good soup", "aspects": [SOUP]}]


def test_one_review_a_line():
    texts = ["Good soup, bad tea, no comment", "[sic] it cost $5", "Good soup, bad tea, no comment"]
    assert [record["text"] for record in read("a.txt", "\n".join(texts) + "\n\n")] == texts


REGION = {"start": 5, "end": 9, "text": "soup"}


@pytest.mark.parametrize(
    "row",
    [
        {"text": "Good soup", "label": [[5, 9, "Food#POSITIVE"]]},
        {"data": "Good soup", "labels": [[4, 11, "POS_Food"]]},
        {"text": "Good soup", "label": [[5, 9, "Food"], [5, 9, "positive"]]},
        {"text": "Good soup", "entities": [{"id": 3, "label": "Food-Pos", "start_offset": 5, "end_offset": 9}]},
        {"Review": "Good soup", "mine": [REGION | {"labels": ["Food (positive)"]}]},
        {"text": "Good soup", "label": [REGION | {"labels": ["Food"]}], "sentiment": ["Positive"]},
        {"text": "Good soup", "opinions": [{"target": "soup", "category": "Food", "polarity": "positive"}]},
        {"text": "Good soup", "aspects": {"term": ["soup"], "category": ["Food"], "polarity": ["pos"], "from": [5]}},
        {"text": "Good soup", "opinions": [{"aspect": "Food", "target_entity": "soup", "sentiment": "Positive"}]},
        {"text": "Good soup", "annotation": [["Food", ["soup", 5, 9], "positive"]]},
    ],
)
def test_span_exports(row):
    assert aspects_of(read("a.jsonl", lines(row))) == [[FOOD_SOUP]]


def test_a_span_tag_of_another_kind_is_a_label():
    row = {"text": "Good soup", "label": [[5, 9, "very positive"], [0, 4, "5 stars"]]}
    assert [aspect["label"] for aspect in read("a.jsonl", lines(row))[0]["aspects"]] == ["very positive", "5 stars"]


def test_label_studio_full_export():
    result = [
        {"id": "x", "type": "labels", "value": REGION | {"labels": ["Food"]}},
        {"id": "x", "type": "choices", "value": REGION | {"choices": ["Positive"]}},
    ]
    annotations = [[{"result": []}, {"result": result}, {"result": [], "was_cancelled": True}], [{"result": []}], []]
    tasks = [{"id": n, "data": {"body": "Good soup", "shop": "A"}, "annotations": a} for n, a in enumerate(annotations)]
    records = read("a.json", json.dumps(tasks))
    assert aspects_of(records) == [[FOOD_SOUP], [], None]
    assert (records[0]["id"], records[0]["shop"]) == ("0", "A")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.jsonl", lines({"text": "Good soup", "label": ["positive"]}), "cannot read 'positive'"),
        ("a.jsonl", lines({"text": "Good soup", "label": [[40, 44, "pos"]]}), "span 40-44"),
        ("a.jsonl", lines({"text": "Good soup"}, {"txet": "Tea"}) + "{oops\n", r"(?s)line 2: there is no.*line 3: not"),
        ("a.txt", "Good soup####[([1], [0], 'POS')]\n", "triplets"),
        ("a.atepc", "Good O -100\nsoup B-ASP Positive\n", "BIO tags"),
        ("a.xml", "<sentences><sentence><text>Good soup</text>", "not valid XML"),
        ("a.xml", "<rss><item/></rss>", "not SemEval XML"),
        ("a.xml", "<all><review><text>Good soup</text><polarity>pos</polarity></review></all>", "<polarity>"),
        ("a.json", '[{"text": "Good soup"}', "not valid JSON"),
        ("a.csv", "", "no texts"),
        ("a.csv", "id,text\n", "no texts"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a workbook"),
        ("a.parquet", b"PAR1 cut short", "Parquet"),
        ("a.png", b"\x89PNG\0\0\0\0\0", "not a text file"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(name, content, reason):
    with pytest.raises(UserError, match=reason):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "texts", "terms", "categories", "conflicts"),
    [
        ("formats/row-per-aspect.csv", 2021, 3693, 0, 91),
        ("formats/semeval16-restaurants.xml", 2000, 2507 - 627, 2507, 0),
        ("formats/semeval14-unlabelled.xml", 800, 1134, 1025, 0),
        ("formats/twitter.raw", 692, 692, 0, 0),
        ("formats/chinese-camera.txt", 577, 578, 0, 0),
        ("formats/doccano-vietnamese.jsonl", 1112, 3582, 3582, 0),
        ("formats/label-studio-min.json", 60, 87, 87, 0),
        ("formats/column-per-category.csv", 2283, 0, 22830, 9),
        ("formats/raw-restaurant-reviews.csv", 1920, 0, 0, 0),
        ("mams/MAMS-ATSA/raw/test.xml", 500, 1336, 0, 0),
        ("mams/MAMS-ACSA/raw/test.xml", 400, 0, 901, 0),
    ],
)
def test_real_files_give_their_published_counts(data_dir, name, texts, terms, categories, conflicts):
    records = list(read_records(data_dir / name))
    aspects = [(record["text"], aspect) for record in records for aspect in record.get("aspects", ())]
    keys = Counter(key for _, aspect in aspects for key in aspect)
    assert (len(records), keys["start"], keys["category"]) == (texts, terms, categories)
    assert sum(aspect.get("label") == "conflict" for _, aspect in aspects) == conflicts
    assert all(text[a["start"] : a["end"]] == a["term"] for text, a in aspects if "term" in a)


def test_a_dataset_with_encoded_aspects(tmp_path):
    import datasets

    mixed = [SOUP, {"category": "food", "label": "negative"}]
    numbered = [{"term": "soup", "label": 1}]
    classes = {"term": datasets.Value("string"), "label": datasets.ClassLabel(names=["neg", "pos"])}
    for given_aspects, feature, expected in ((mixed, datasets.Json(), mixed), (numbered, classes, [SOUP])):
        features = datasets.Features(text=datasets.Value("string"), aspects=datasets.List(feature))
        dataset = datasets.Dataset.from_dict({"text": ["Good soup"], "aspects": [given_aspects]}, features)
        dataset.to_parquet(tmp_path / "a.parquet")
        assert aspects_of(read_records(dataset)) == aspects_of(read_records(tmp_path / "a.parquet")) == [expected]


@pytest.mark.parametrize("own", [{}, {"opinion": "good", "id": "7"}])
def test_predictions_read_back_as_they_were_written(tmp_path, own):
    cells = {"rating": 5, "category": "Toys", "sentiment": "negative", "label": "x", "tags": ["new"], "term": "spring"}
    found = {"annotated": {"terms": True, "categories": ["food"]}}
    null = {"term": "null", "start": 2, "end": 6, "label": "negative", "score": 1.0}
    category = {"category": "food", "label": "very positive", "score": 0.25, "evidence": [0, 9]}
    given_aspects = [SOUP | {"score": 0.5} | own, {"term": "tea", "found": False}, {"category": "food"}]
    records = [
        {"id": "1", "text": "", "aspects": []} | found | cells,
        {"id": "2", "text": "A null result", "aspects": [null, category]} | found | cells,
        {"id": "2", "text": "Good soup", "review_id": "r", "aspects": [*given_aspects, given_aspects[0]]} | cells,
    ]
    (tmp_path / "a.jsonl").write_bytes(json_lines(records))
    write_parquet(tmp_path / "a.jsonl", tmp_path / "a.parquet")
    assert list(read_records(tmp_path / "a.jsonl")) == records
    assert list(read_records(tmp_path / "a.parquet")) == records


def test_aspects_as_lists_that_end_in_a_sentiment():
    row = {"text": "Good soup", "targets": [[[5, 9], "soup", "pos"]], "categories": [["food", "neg"]]}
    assert aspects_of(read("a.jsonl", lines(row))) == [[SOUP, {"category": "food", "label": "negative"}]]
    with pytest.raises(UserError, match="cannot read"):
        read("a.jsonl", lines({"text": "Good soup", "gold": [[[1], [0], "POS"]]}))


def test_token_positions_are_not_taken_for_offsets():
    aspect = {"term": ["tea"], "from": 5, "to": 6, "polarity": "positive"}
    with pytest.raises(UserError, match="ambiguous"):
        read("a.jsonl", lines({"sentence": "hot tea and then iced tea", "aspects": [aspect]}))


def test_placeholders_for_no_aspect():
    terms, categories = {"term": "noaspectterm"}, {"category": "noaspectcategory"}
    row = {"text": "Hello", "aspectTerms": [terms | {"polarity": "none"}]}
    assert aspects_of(read("a.jsonl", lines(row | {"aspectCategories": [categories | {"polarity": "none"}]}))) == [[]]
    marked = "Never again $LABEL$ Negative\nGood [B-ASP]soup[E-ASP] $LABEL$ Positive\n"
    assert aspects_of(read("a.inference", marked)) == [[], [SOUP]]


def test_label_studio_choices_named_for_a_category():
    def task(name):
        result = [{"from_name": name, "value": {"choices": ["Positive"]}}]
        return json.dumps([{"data": {"text": "Good soup"}, "annotations": [{"result": result}]}])

    assert aspects_of(read("a.json", task("food"))) == [[{"category": "food", "label": "positive"}]]
    with pytest.raises(UserError, match="--text_only"):
        read("a.json", task("sentiment"))
