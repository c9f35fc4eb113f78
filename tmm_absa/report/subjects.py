"""What reviews talk about: categories, terms with their case and plural variants together, and the analyst's topics."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

Spelling = tuple[str, str]  # ("term" or "category", the name as it was written)

_PLURALS = [
    (re.compile(ending), singular)
    for ending, singular in [
        (r"(?<=\w\w[^\Ws])s$", ""),
        (r"(?:(?<=[sxzo])|(?<=[cs]h))es$", ""),
        (r"(?<=\w\w)ies$", "y"),
        (r"(?<=[al])ves$", "f"),
        (r"(?<=kni)ves$", "fe"),
        (r"(?<=^tv)s$|(?<=^pc)s$|(?<=^ad)s$", ""),
    ]
]
_NOT_PLURALS = {"news", "goods", "lens", "windows", "shorts", "plus", "mains", "canvas"}


@dataclass(frozen=True)
class Subject:
    kind: str  # "topic", "category" or "term"
    name: str
    spellings: tuple[int, ...]  # the numbers of the spellings that count towards it
    also: tuple[str, ...] = ()  # a term's other forms, or a topic's terms


def plain(name: str) -> str:
    """Without regard to case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def singular(term: str, known: Container[str]) -> str:
    """A plural is folded only into a singular that is in use, which leaves `hummus` and most other languages alone."""
    if not term.endswith("s") or term in _NOT_PLURALS:
        return term
    return next((form for rule, end in _PLURALS if (form := rule.sub(end, term)) != term and form in known), term)


def fold_spellings(spellings: list[Spelling], uses: list[int]) -> list[Subject]:
    """One subject for each set of variants, named by the spelling that is used most."""
    plain_names = [plain(name) for _, name in spellings]
    terms = {name for (kind, _), name in zip(spellings, plain_names, strict=True) if kind == "term"}
    variants = defaultdict(list)
    for number, ((kind, _), name) in enumerate(zip(spellings, plain_names, strict=True)):
        variants[kind, singular(name, terms) if kind == "term" else name].append(number)

    subjects = []
    for (kind, _), numbers in variants.items():
        numbers.sort(key=lambda number: (-uses[number], not spellings[number][1].islower()))
        forms = dict.fromkeys(plain_names[number] for number in numbers)
        subjects.append(Subject(kind, " ".join(spellings[numbers[0]][1].split()), tuple(numbers), tuple(forms)[1:]))
    return subjects
