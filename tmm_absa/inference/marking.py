"""Records to marked tokens.

    atsa   the [AS] salmon [AE] is tasty               read at each [AS]
    acsa   the salmon is tasty [AS] food [AS] staff    read at each [AS]
    absa   the salmon is tasty [AS] every [AS] known   read at each word and each [AS]

The plain text is tokenized first and marker ids are put in after, so markers never change their neighbours' tokens.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from tokenizers import Encoding, Tokenizer

from .cutting import Span, encodable, sentences, stripped, token_windows
from .records import Aspect, splits_word
from .scheme import ASPECT_END, ASPECT_START, Scheme

Subject = Span | str  # a term's or a word's span, or a category
Tail = tuple[list[int], list[tuple[int, str]]]  # marked categories: their tokens, and where each is read


@dataclass
class Window:
    """One input of the encoder, with the position at which each of its subjects is read."""

    input_ids: list[int]
    positions: list[int]
    subjects: list[Subject]
    span: Span  # the part of the text that it reads
    offsets: Sequence[Span] = ()  # of its tokens after the first, up to the categories


class Marker:
    def __init__(self, tokenizer: Tokenizer, scheme: Scheme) -> None:
        self.tokenizer, self.scheme = tokenizer, scheme
        self.first_id, self.last_id = self._as_text().encode("").ids
        added = tokenizer.get_added_tokens_decoder()
        special = {token.content: index for index, token in added.items() if token.special}
        self.start_id, self.end_id = special[ASPECT_START], special[ASPECT_END]
        # A SentencePiece vocabulary still yields `</s>` for that very text; it becomes the unknown token.
        unknown = next((index for token, index in special.items() if "unk" in token.lower()), None)
        self._disarmed = dict.fromkeys(special.values(), unknown) if unknown is not None else {}
        self._category_ids: dict[str, list[int]] = {}

    def mark(self, texts: list[str], aspects: list[list[Aspect] | None]) -> list[list[Window]]:
        """The windows of each text. Every aspect that the model can judge is in one, however long the text."""
        texts = [encodable(text) for text in texts]
        pieces = [self._pieces(text, given or []) for text, given in zip(texts, aspects, strict=True)]
        parts = [text[start:end] for text, of_text in zip(texts, pieces, strict=True) for start, end in of_text]
        encodings = iter(self._as_text().encode_batch(parts, add_special_tokens=False))
        windows = []
        for text, given, of_text in zip(texts, aspects, pieces, strict=True):
            asked = [subject for subject in map(self.scheme.subject, given or []) if isinstance(subject, str)]
            tails = self.tails(self.scheme.categories + asked if self.scheme.task == "absa" else asked)
            windows.append(
                [
                    window
                    for piece, spans in of_text.items()
                    for window in self._windows(text, piece, next(encodings), spans, tails)
                ]
            )
        return windows

    def _as_text(self) -> Tokenizer:
        """Set each time, since transformers shares this tokenizer and changes these settings."""
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True
        return self.tokenizer

    def _pieces(self, text: str, given: list[Aspect]) -> dict[Span, list[Span]]:
        """The parts of the text to tokenize, each with the given spans that start in it."""
        spans = sorted({subject for subject in map(self.scheme.subject, given) if isinstance(subject, tuple)})
        pieces = {}
        for start, end in sentences(text, spans) if self.scheme.by_sentence else [(0, len(text))]:
            own = spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
            start, end = stripped(text, start, end)
            if own if self.scheme.task == "atsa" else start < end:
                pieces[start, end] = own
        return pieces

    def _windows(
        self, text: str, piece: Span, encoding: Encoding, spans: list[Span], tails: list[Tail]
    ) -> Iterator[Window]:
        ids = [self._disarmed.get(index, index) for index in encoding.ids]
        offsets = [(piece[0] + start, piece[0] + end) for start, end in encoding.offsets]
        read_at: list[tuple[int, Span]] = []
        if self.scheme.task == "atsa":
            ids, offsets, read_at = self._with_markers(ids, offsets, spans)
        elif self.scheme.terms:
            read_at = words_of(text, offsets)

        room = self.scheme.max_length - 2 - max(len(tail) for tail, _ in tails)
        boundaries = []
        if len(ids) > room:
            ends = [end for _, end in offsets]
            boundaries = [bisect_right(ends, piece[0] + start) for start, _ in sentences(text[piece[0] : piece[1]])]
        for read, own in token_windows(len(ids), room, boundaries):
            inside = read_at[bisect_left(read_at, (own.start,)) : bisect_left(read_at, (own.stop,))]
            span = piece if len(read) == len(ids) else stripped(text, offsets[read[0]][0], offsets[read[-1]][1])
            for tail, in_tail in tails:
                slots: list[tuple[int, Subject]] = [(1 + at - read.start, subject) for at, subject in inside]
                slots += [(1 + len(read) + at, category) for at, category in in_tail]
                inside = []
                if slots:
                    input_ids = [self.first_id, *ids[read.start : read.stop], *tail, self.last_id]
                    positions, subjects = [at for at, _ in slots], [subject for _, subject in slots]
                    yield Window(input_ids, positions, subjects, span, offsets[read.start : read.stop])

    def _with_markers(
        self, ids: list[int], offsets: list[Span], spans: list[Span]
    ) -> tuple[list[int], list[Span], list[tuple[int, Span]]]:
        """Each span's markers go around every token that it overlaps."""
        if not ids:  # the tokenizer has dropped every character
            return [self.start_id, self.end_id] * len(spans), [spans[0]] * 2 * len(spans), list(zip(count(0, 2), spans))
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        opening, closing = defaultdict(list), Counter[int]()
        for start, end in sorted(spans, key=lambda span: -span[1]):  # the outer of two nested spans opens first
            first = min(bisect_right(ends, start), len(ids) - 1)
            opening[first].append((start, end))
            closing[max(bisect_left(starts, end) - 1, first)] += 1
        marked: list[int] = []
        marked_offsets: list[Span] = []
        read_at: list[tuple[int, Span]] = []
        for index, (token, offset) in enumerate(zip(ids, offsets, strict=True)):
            read_at += enumerate(opening[index], len(marked))
            around = [*[self.start_id] * len(opening[index]), token, *[self.end_id] * closing[index]]
            marked += around
            marked_offsets += [offset] * len(around)
        return marked, marked_offsets, read_at

    def tails(self, categories: list[str]) -> list[Tail]:
        """`[AS] food [AS] staff`, in as many parts as it takes to leave half of a window to the text."""
        room = self.scheme.max_length // 2
        tails: list[Tail] = [([], [])]
        for category in dict.fromkeys(categories):
            marked = [self.start_id, *self._name_ids(category)][:room]
            if len(tails[-1][0]) + len(marked) > room:
                tails.append(([], []))
            tail, read_at = tails[-1]
            read_at.append((len(tail) + (self.scheme.read_category_names and len(marked) > 1), category))
            tail.extend(marked)
        return tails

    def _name_ids(self, category: str) -> list[int]:
        if category not in self._category_ids:
            words = " " + re.sub(r"[#_/]", " ", category).lower()
            ids = self.tokenizer.encode(words, add_special_tokens=False).ids
            self._category_ids[category] = [self._disarmed.get(index, index) for index in ids]
        return self._category_ids[category]


def words_of(text: str, offsets: Sequence[Span]) -> list[tuple[int, Span]]:
    """The first token and the span of each word. Punctuation marks, and characters of unspaced scripts, are words."""
    words: list[tuple[int, Span]] = []
    for index, offset in enumerate(offsets):
        start, end = stripped(text, *offset)
        if start == end:
            continue
        while end < len(text) and unicodedata.category(text[end])[0] == "M":  # accents that the tokenizer strips
            end += 1
        if words and (start < words[-1][1][1] or splits_word(text, start)):
            first, (word_start, word_end) = words[-1]
            words[-1] = first, (word_start, max(end, word_end))
        else:
            words.append((index, (start, end)))
    return words


def words_under(words: list[Span], span: Span) -> range:
    """The indices of the words that a span overlaps; for a span that holds no word, the nearest."""
    first = min(bisect_right(words, span[0], key=lambda word: word[1]), len(words) - 1)
    return range(first, max(bisect_left(words, span[1], key=lambda word: word[0]), first + 1)) if words else range(0)
