from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from toys import save_backbone

from tmm_absa.inference.cutting import sentences
from tmm_absa.inference.loading import load_tokenizer
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.scheme import Scheme

LABELS = ["negative", "positive"]
ATSA = Scheme("atsa", LABELS, terms=True, max_length=32)
ACSA = Scheme("acsa", LABELS, terms=False, categories=["food", "staff"], max_length=32)
ABSA = Scheme("absa", LABELS, terms=True, categories=["food", "staff"], max_length=32)
PIECES = [
    "The",
    "tea",
    "was",
    " ",
    " ",
    "  ",
    ". ",
    "!",
    "\n",
    "/",
    "枕头",
    "😀",
    "e\u0301",
    "\u200b",
    "[AS]",
    "</s>",
    "[SEP]",
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=80).map("".join)


@st.composite
def texts_with_spans(draw):
    text = draw(texts)
    starts = draw(st.lists(st.integers(0, len(text) - 1), min_size=1, max_size=30))
    return text, [(start, draw(st.integers(start + 1, len(text)))) for start in starts]


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "deberta-v2"])
def tokenizer(request, tmp_path_factory):
    loaded = load_tokenizer(str(save_backbone(tmp_path_factory.mktemp("tokenizer"), request.param)))
    loaded.add_tokens(["[AS]", "[AE]"], special_tokens=True)
    return loaded


def mark(tokenizer, scheme, text, aspects):
    return Marker(tokenizer.backend_tokenizer, scheme).mark([text], [aspects])[0]


def as_aspects(spans):
    return [{"start": start, "end": end} for start, end in spans]


def shown(tokenizer, window):
    return " ".join(token.strip("Ġ▁").lower() for token in tokenizer.convert_ids_to_tokens(window.input_ids[1:-1]))


def test_terms_are_marked_as_in_the_paper(tokenizer):
    (window,) = mark(tokenizer, ATSA, "The salmon was tasty and the waiter was rude", as_aspects([(4, 10), (29, 35)]))
    assert shown(tokenizer, window) == "the [as] salmon [ae] was tasty and the [as] waiter [ae] was rude"
    assert window.positions == [2, 9]


def test_categories_are_marked_as_in_the_paper(tokenizer):
    (window,) = mark(tokenizer, ACSA, "The salmon was tasty", [{"category": "staff"}, {"category": "food"}])
    assert shown(tokenizer, window).replace(" ", "") == "thesalmonwastasty[as]staff[as]food"


def test_nested_spans_nest_their_markers(tokenizer):
    (window,) = mark(tokenizer, ATSA, "The ice cream was okay", as_aspects([(4, 7), (4, 13)]))
    assert shown(tokenizer, window) == "the [as] [as] ice [ae] cream [ae] was okay"
    assert window.subjects == [(4, 13), (4, 7)]


@given(texts_with_spans(), st.booleans())
def test_every_span_is_read_once_at_a_marker(tokenizer, case, by_sentence):
    text, spans = case
    windows = mark(tokenizer, replace(ATSA, by_sentence=by_sentence), text, as_aspects(spans))
    assert sorted(subject for window in windows for subject in window.subjects) == sorted(set(spans))
    for window in windows:
        assert len(window.input_ids) <= ATSA.max_length
        assert {window.input_ids[at] for at in window.positions} == {tokenizer.convert_tokens_to_ids("[AS]")}


@given(texts_with_spans())
def test_markers_leave_the_text_as_it_was_and_the_text_holds_no_marker(tokenizer, case):
    text, spans = case
    assume(text.strip())
    roomy = replace(ATSA, max_length=4096)
    (window,) = mark(tokenizer, roomy, text, as_aspects(spans))
    (plain,) = mark(tokenizer, replace(ACSA, max_length=4096), text, [{"category": ""}])
    start, end = tokenizer.convert_tokens_to_ids(["[AS]", "[AE]"])
    assert window.input_ids.count(start) == window.input_ids.count(end) == len(set(spans))
    tokens = [token for token in window.input_ids[1:-1] if token not in (start, end)]
    assert tokens == plain.input_ids[1 : plain.positions[0]]
    assert not set(tokens) & (set(tokenizer.all_special_ids) - {tokenizer.unk_token_id})


@given(texts, st.booleans())
def test_a_finder_reads_each_word_once_and_in_order(tokenizer, text, by_sentence):
    windows = mark(tokenizer, replace(ABSA, by_sentence=by_sentence), text, None)
    words = [subject for window in windows for subject in window.subjects if isinstance(subject, tuple)]
    assert all(before[1] <= after[0] for before, after in zip(words, words[1:], strict=False))  # noqa: RUF007
    letters = {index for index, character in enumerate(text) if character.isalpha()}
    assert letters <= {index for start, end in words for index in range(start, end)}
    assert all(len(window.input_ids) <= ABSA.max_length for window in windows)


def test_more_categories_than_fit_in_a_window_are_all_read(tokenizer):
    names = [f"room {number}" for number in range(40)]
    windows = mark(tokenizer, ACSA, "The tea was okay", [{"category": name} for name in names])
    assert [subject for window in windows for subject in window.subjects] == names
    assert all(len(window.input_ids) <= ACSA.max_length for window in windows)


def test_a_long_text_is_cut_between_sentences(tokenizer):
    text = "The tea was lovely. " * 30
    for window in mark(tokenizer, ACSA, text, [{"category": "food"}]):
        assert set(text[slice(*window.span)].replace(". ", ".").split(".")) == {"The tea was lovely", ""}


def test_a_word_keeps_its_last_accent(tokenizer):
    (window,) = mark(tokenizer, ABSA, "cafe\u0301 tea", None)
    assert window.subjects[:2] == [(0, 5), (6, 9)]


def test_a_line_break_ends_a_sentence_unless_the_text_is_only_wrapped():
    text = "Еда была\nвкусная\nTea was\r\n  not good"
    assert [text[start:end].split()[-1] for start, end in sentences(text)] == ["вкусная", "good"]


def test_a_heading_stays_with_the_sentence_under_it():
    text = "Food:\n\nLovely.\nService:\nRude."
    assert [text[start:end].split() for start, end in sentences(text)] == [["Food:", "Lovely."], ["Service:", "Rude."]]


def test_the_tokenizers_own_truncation_is_ignored(tokenizer):
    tokenizer("The tea", truncation=True, max_length=4, padding="max_length")
    (window,) = mark(tokenizer, ATSA, "The tea was lovely and the chef was rude", as_aspects([(27, 31)]))
    assert shown(tokenizer, window).endswith("[as] chef [ae] was rude")
