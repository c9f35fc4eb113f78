import csv
import datetime
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import read

from tmm_absa.data.reading import ReadOptions, read_records
from tmm_absa.messages import UserError

TEA = "The hot tea was lovely but the iced tea was stale."
CLEAN = """id,Sentence,Aspect Term,polarity,from,to
7,"The café was calm, the soup cold.",café,positive,4,8
7,"The café was calm, the soup cold.",soup,negative,23,27
9,Nice view from the top.,view,positive,5,9
"""


def spans(record):
    return [(aspect["start"], aspect["end"], aspect["label"]) for aspect in record["aspects"]]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


ROWS = list(csv.reader(CLEAN.splitlines()))
SAVED = {
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "reversed": as_csv([row[::-1] for row in ROWS]),
    "title": "Spring survey,,,,,\n,,,,,\n" + CLEAN,
    "comments": "# exported in May\n# by the shop\n" + CLEAN,
    "group names": "About,,,,Offsets,\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("\n9", "\n\n  \n,,,,,\n9") + ",,,,,\n",
    "totals": CLEAN + "Total,,,,32,44\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "typed keywords": CLEAN.replace("positive,4,", " ＰＯＳ.,4.0,").replace("Sentence", "SENTENCE "),
    "spaces after commas": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel on Windows": CLEAN.encode("cp1252"),
    "Excel's Unicode text": as_csv(ROWS, delimiter="\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way, name):
    records = read(name, SAVED[way])
    assert records == read("clean.csv", CLEAN)
    assert [(record["id"], spans(record)) for record in records] == [
        ("7", [(4, 8, "positive"), (23, 27, "negative")]),
        ("9", [(5, 9, "positive")]),
    ]


def test_workbook_parquet_and_gzip_agree_with_csv(tmp_path):
    typed = [[int(cell) if cell.isdigit() else cell for cell in row] for row in ROWS]
    book = openpyxl.Workbook()
    for row in [["Spring survey"], [], *typed]:
        book.active.append(row)
    book.active.merge_cells("B4:B5")
    book.create_sheet("Notes", 0)["A2"] = "One row for each aspect."
    book.save(tmp_path / "a.xlsx")
    table = pyarrow.Table.from_pylist([dict(zip(typed[0], row, strict=True)) for row in typed[1:]])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    for name in ("a.xlsx", "a.parquet", "a.csv.gz"):
        assert list(read_records(tmp_path / name)) == read("clean.csv", CLEAN)


def test_a_workbook_with_two_filled_sheets_needs_a_choice(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("June")):
        sheet.append(["review", "date"])
        sheet.append([f"From {sheet.title}", datetime.date(2024, 6, 1)])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match=r"--sheet.*Sheet, June"):
        list(read_records(tmp_path / "a.xlsx"))
    records = list(read_records(tmp_path / "a.xlsx", ReadOptions(sheet="June")))
    assert records == [{"id": "1", "text": "From June", "date": "2024-06-01"}]


def test_rows_without_offsets_take_the_occurrences_in_order():
    rows = f"text,term,label\n{TEA},tea,positive\nFine wine.,Wine,positive\n{TEA},TEA,negative\n"
    tea, wine = read("a.csv", rows)
    assert spans(tea) == [(8, 11, "positive"), (36, 39, "negative")]
    assert wine["aspects"][0]["term"] == "wine"


@pytest.mark.parametrize("rows", [1, 3])
def test_a_repeated_word_with_another_number_of_rows_is_ambiguous(rows):
    with pytest.raises(UserError, match=r"a\.csv, row 2: 'tea' is ambiguous"):
        read("a.csv", "text,term,label\n" + f"{TEA},tea,positive\n" * rows)


def test_a_term_is_the_whole_word_and_scripts_without_spaces_match():
    rows = 'text,term,label\n"Overpriced wine, but the price of lunch is fair.",price,pos\n'
    rows += "枕头很软😀但是房间很吵,房间,neg\n"
    assert [spans(record) for record in read("a.csv", rows)] == [[(25, 30, "positive")], [(7, 9, "negative")]]


def test_one_occurrence_serves_each_category():
    [record] = read(
        "a.csv", "text,term,category,label\nCheap bad wine,wine,price,pos\nCheap bad wine,wine,drinks,neg\n"
    )
    assert spans(record) == [(10, 14, "positive"), (10, 14, "negative")]


def test_setfit_ordinals():
    rows = f"text,span,label,ordinal\n{TEA},tea,negative,1\nSteak and tea,tea,positive,1\nSteak or tea,tea,positive,0\n"
    assert [spans(record)[0][:2] for record in read("a.csv", rows)] == [(36, 39), (10, 13), (9, 12)]


def test_an_unlabelled_term_is_left_for_the_model_to_find():
    assert read("a.csv", "text,aspect\nThe kettle boils fast.,warranty\n")[0]["aspects"] == [{"term": "warranty"}]


@pytest.mark.parametrize("header", ["Satz,Begriff,Urteil\n", ""])
def test_terms_and_labels_are_known_by_their_cells_too(header):
    records = read("a.csv", f"{header}The soup was good,soup,positive\nThe tea was bad,tea,negative\n")
    assert [spans(record) for record in records] == [[(4, 8, "positive")], [(4, 7, "negative")]]


def test_a_cell_may_list_the_aspects_to_judge():
    assert read("a.csv", "text,aspects\nGood soup,soup; tea\n")[0]["aspects"] == ["soup", "tea"]


def test_an_aspect_column_of_names_that_are_not_in_the_texts_holds_categories():
    rows = "text,aspect,sentiment\nSo tasty,food,pos\nToo salty,food,neg\nRude man,staff,neg\nKind host,staff,pos\n"
    assert read("a.csv", rows)[2]["aspects"] == [{"category": "staff", "label": "negative"}]


def test_a_joined_label_an_implicit_target_and_a_text_without_aspects():
    rows = "text,target,label\nGood soup,soup,FOOD#QUALITY#pos\nNever again,NULL,PLACE-neg\nWe came at six,,\n"
    assert [record["aspects"] for record in read("a.csv", rows)] == [
        [{"term": "soup", "start": 5, "end": 9, "category": "FOOD#QUALITY", "label": "positive"}],
        [{"category": "PLACE", "label": "negative"}],
        [],
    ]


def test_cells_that_differ_within_a_text_go_to_its_aspects():
    rows = "text,term,label,shop,opinion\nHot tea; dry bun,tea,pos,A,hot\nHot tea; dry bun,bun,neg,A,dry\n"
    [record] = read("a.csv", rows)
    assert (record["shop"], [aspect["opinion"] for aspect in record["aspects"]]) == ("A", ["hot", "dry"])


@pytest.mark.parametrize(
    "cells", [("pos", "", "neg", "none"), ("1", "-2", "-1", "-2"), ("Positive", "-", "NEG", "not mentioned")]
)
def test_a_column_for_each_category(cells):
    first, second = read("a.csv", "ulasan,rating,ac,wifi\nAC dingin,1,{},{}\nAC rusak,1,{},{}\n".format(*cells))
    assert first["aspects"] == [{"category": "ac", "label": "positive"}]
    assert second["aspects"] == [{"category": "ac", "label": "negative"}]
    assert (first["annotated"], first["rating"]) == ({"terms": False, "categories": ["ac", "wifi"]}, "1")


def test_category_columns_with_labels_of_their_own_need_flags():
    rows = "review,room,staff\nA lovely quiet room,2,0\nThe staff were rude,0,1\nAll of it fine,2,2\n"
    with pytest.raises(UserError, match="--category_columns"):
        read("a.csv", rows)
    records = read("a.csv", rows, category_columns="room,staff", absent_label="0", label_map="1=neg,2=pos")
    assert records[1]["aspects"] == [{"category": "staff", "label": "negative"}]


def test_texts_keep_their_order_blanks_and_other_cells():
    rows = 'id,review,zip\n007,Good soup,01234\nb,,NA\nc,Good soup,1.50\nd,"=HYPERLINK(""x"")\r\n<script>", \n'
    assert read("a.csv", rows) == [
        {"id": "007", "text": "Good soup", "zip": "01234"},
        {"id": "b", "text": "", "zip": "NA"},
        {"id": "c", "text": "Good soup", "zip": "1.50"},
        {"id": "d", "text": '=HYPERLINK("x")\r\n<script>', "zip": " "},
    ]


def test_a_table_of_one_column_keeps_commas_and_blank_cells():
    records = read("a.csv", 'Review\nGood soup, bad bread\n\n"Fine, thanks"\n""\nNice; warm\n\n\n')
    assert [record["text"] for record in records] == ["Good soup, bad bread", "", "Fine, thanks", "", "Nice; warm"]


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("reviews.title,reviews.rating,reviews.text,category", 2),
        ("Summary,Score,Text,ProductId", 2),
        ("review_headline,star_rating,review_body,class", 2),
        ("Titel der Bewertung (title),Sterne,Was sagen Sie?,Ort", 2),
    ],
)
def test_exports_with_titles_and_ratings_are_text_only(header, column):
    cells = ["Would buy it again", "5", "The kettle boils fast and looks good", "Kitchen"]
    [record] = read("a.csv", f"{header}\n{','.join(cells)}\n")
    assert record["text"] == cells[column]
    assert "aspects" not in record
    assert sorted(record.values()) == sorted(["1", *cells])


def test_a_table_without_a_header_loses_no_row():
    records = read("a.txt", '"Best" soup in town\t5\nThe bread was stale\t1\n')
    assert [record["text"] for record in records] == ['"Best" soup in town', "The bread was stale"]


def test_two_columns_of_prose_need_a_flag():
    rows = "pros,cons,text_id\nThe bed was soft,The lift was slow,a\n"
    with pytest.raises(UserError, match=r"--text_column.*pros, cons"):
        read("a.csv", rows)
    assert read("a.csv", rows, text_column="CONS")[0]["text"] == "The lift was slow"


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        ("text,sentiment\nGood soup,positive\n", "--term_column"),
        ("text,category,label\nGood soup; bad tea,food;drinks,pos;neg\n", "a row of its own"),
        ("text,category,label\nGood soup,food,pos\n,drinks,neg\n", "row 3: it has a label but no text"),
        ("text,ac,wifi\nGood soup,pos,neg\n,neg,pos\n", "row 3: it has labels but no text"),
        ("text,label\nGood soup,1\n", "--term_column"),
        ("评论,方面,情感\n枕头很软但是房间很吵,枕头,好\n", "'方面' may hold terms"),
        ("text,tema,tono\nGood soup,comida,positivo\n", "--label_column"),
        ("id,text,label\n1,Good soup; rude host,FOOD#positive#STAFF#negative\n", "--text_only"),
        ("text,term,stars\nHot tea dry bun,tea,5\nHot tea dry bun,bun,1\n", "--label_column"),
    ],
)
def test_labels_that_cannot_be_read_are_refused(rows, advice):
    with pytest.raises(UserError, match=advice):
        read("a.csv", rows)
    assert "aspects" not in read("a.csv", rows, text_only=True)[0]


def test_all_bad_rows_are_listed_at_once_or_skipped_with_their_texts(capsys):
    rows = (
        "Title\ntext,term,label,from\nGood soup,soup,pos,5\nGood soup,bread,pos,0\n"
        "Nice, warm room,room,pos,11\nFine wine,wine,pos,five\nKind host,host,pos,5\n"
    )
    with pytest.raises(UserError, match=r"(?s)row 4: .*'bread'.*row 5: 5 cells.*row 6: .*'five'.*--skip_bad_rows"):
        read("a.csv", rows)
    assert [record["text"] for record in read("a.csv", rows, skip_bad_rows=True)] == ["Kind host"]
    assert "skipped, each with its text: 3" in capsys.readouterr().err


def test_an_unclosed_quote_does_not_swallow_rows_silently():
    with pytest.raises(UserError, match="row 3: its quotes"):
        read("a.csv", 'id,text\n1,Good soup\n2,"Bad bread\n3,Fine wine\n')


@given(
    texts=st.lists(st.text(st.sampled_from("ab ,;|\t\"'\n\\é😀"), max_size=20), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_text_survives_a_table(texts, delimiter):
    rows = [("id", "text"), *((f"r{index}", text) for index, text in enumerate(texts))]
    assert [record["text"] for record in read("a.csv", as_csv(rows, delimiter=delimiter))] == texts


def test_lists_printed_into_cells():
    aspects = [{"term": "soup", "polarity": "positive", "from": 5, "to": 9}]
    for cell in (json.dumps(aspects), repr(aspects)):
        assert spans(read("a.csv", as_csv([("text", "aspects"), ("Good soup", cell)]))[0]) == [(5, 9, "positive")]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("rating,sentiment", "5,positive", "1,negative"),
        ("date,review_sentiment", "2024-05-01,positive", "2024-05-02,negative"),
        ("stars,vader_label,predicted_label", "5,pos,pos", "1,neu,neg"),
        ("brand,stars", "Acme,5", "Acme,1"),
        ("product,category,rating,sentiment", "K1,Kitchen,5,positive", "T1,Toys,1,negative"),
    ],
)
def test_what_a_shop_says_of_a_whole_review_passes_through(header, first, second):
    records = read("a.csv", f"review,{header}\nMy Acme kettle is fast,{first}\nThe Acme train broke,{second}\n")
    cells = dict(zip(header.split(","), second.split(","), strict=True))
    assert records[1] == {"id": "2", "text": "The Acme train broke"} | cells


def test_a_category_and_a_sentiment_beside_a_rating_need_a_flag_unless_a_text_has_two():
    rows = "review,rating,category,sentiment\nFast but it leaks,3,speed,pos\n"
    with pytest.raises(UserError, match=r"--category_column.*--text_only"):
        read("a.csv", rows)
    assert read("a.csv", rows, category_column="category")[0]["aspects"] == [{"category": "speed", "label": "positive"}]
    assert len(read("a.csv", rows + "Fast but it leaks,3,build,neg\n")[0]["aspects"]) == 2


def test_categories_whose_names_resemble_a_shops_columns():
    rows = "review,star,price_discount,starters,wine_score,thumbsUpCount\nAll of it was fine,1,1,0,-1,1\n"
    rows += "None of it was,1,-1,1,1,0\n"
    assert read("a.csv", rows)[0]["annotated"]["categories"] == ["price_discount", "starters", "wine_score"]


def test_an_aspect_column_beside_a_target_holds_categories():
    [record] = read("a.csv", "text,target,aspect,sentiment\nGood soup,soup,food,pos\n")
    assert record["aspects"] == [{"term": "soup", "start": 5, "end": 9, "category": "food", "label": "positive"}]


@pytest.mark.parametrize(
    "rows",
    [
        "id,text,aspect,label\n1,Good soup,soup,\n2,Bad tea,tea,\n3,Good soup,soup,\n",
        "text,aspect\nGood soup,soup\nBad tea,tea\nGood soup,soup\n",
    ],
)
def test_unlabelled_rows_keep_their_order(rows):
    assert [record["aspects"] for record in read("a.csv", rows)] == [[{"term": t}] for t in ("soup", "tea", "soup")]


def test_totals_are_no_review(capsys):
    records = read("a.csv", "review,rating\nBoils very fast,5\nAverage,3\nTotal:,8\n")
    assert [record["text"] for record in records] == ["Boils very fast", "Average"]
    assert "rows of totals left out: 1" in capsys.readouterr().err


def test_the_text_among_other_wordy_columns():
    assert read("a.csv", "finish,verified_reviews,feedback\nPale Oak Veneer,I like it,1\n")[0]["text"] == "I like it"
    assert read("a.csv", "guest,comments\nAnn,Lovely\n")[0]["text"] == "Lovely"
    with pytest.raises(UserError, match="--text_column"):
        read("a.csv", "Review,Summary\nSuper!,It cools the whole room\n")
