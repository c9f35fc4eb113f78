"""The aspects that a caller asks about, in any accepted form, as spans and categories."""

from .records import Aspect, Record, find_term
from .scheme import Scheme

_ANSWERS = ("label", "score", "found", "evidence")


def asked_aspects(record: Record, scheme: Scheme) -> list[Aspect] | None:
    """The record's aspects without their answers, or None when the model is to find them."""
    text, aspects = record["text"], record.get("aspects")
    if aspects is None:
        if scheme.task != "absa" and text.strip():
            raise ValueError(
                f"an {scheme.task} model labels given aspects, and {text[:40]!r} has none: "
                "give its aspects, or use a model trained with --task absa, which finds them"
            )
        return None
    if isinstance(aspects, str | dict):
        aspects = [aspects]
    return [located for aspect in aspects for located in _locate(_as_aspect(aspect, text, scheme), text, scheme)]


def _as_aspect(aspect: Aspect | str, text: str, scheme: Scheme) -> Aspect:
    if isinstance(aspect, dict):
        return {key: value for key, value in aspect.items() if value is not None and key not in _ANSWERS}
    if not isinstance(aspect, str):
        raise ValueError(f"an aspect is a string or a dict with `term`, `start` and `end`, or `category`: {aspect!r}")
    is_category = not scheme.terms or (scheme.known_category(aspect) and not find_term(text, aspect))
    return {"category": aspect} if is_category else {"term": aspect}


def _locate(aspect: Aspect, text: str, scheme: Scheme) -> list[Aspect]:
    if "start" in aspect or "end" in aspect:
        start, end = int(aspect.get("start", -1)), int(aspect.get("end", -1))
        term = text[start:end]
        if not 0 <= start < end <= len(text) or aspect.get("term", term).casefold() != term.casefold():
            raise ValueError(f"the offsets of {aspect} do not fit {text[:40]!r}: mend them, or give the term alone")
        spans = [(start, end)]
    elif "term" in aspect and scheme.terms:
        spans = find_term(text, aspect["term"])
    elif "term" in aspect or "category" in aspect:
        return [aspect]
    else:
        raise ValueError(f"an aspect needs `term`, `start` and `end`, or `category`: {aspect}")
    located = [{**aspect, "term": text[start:end], "start": start, "end": end} for start, end in spans]
    return located or [{**aspect, "found": False}]
