"""The XML of SemEval 2014, 2015 and 2016, which MAMS shares."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tmm_absa.data.columns import ROLE_OF, plain
from tmm_absa.data.source import ROW, Draft, Source
from tmm_absa.inference.records import Aspect


def _parse(source: Source) -> Element:
    """The tree, with lower-case names and each element's line."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    document = "".join(source.lines())
    above = document[: len(document) - len(document.lstrip())].count("\n")

    def start(tag: str, given: dict[str, str]) -> None:
        attributes: dict[str, Any] = {plain(name): value for name, value in given.items()}
        builder.start(tag.rpartition(":")[2].lower(), attributes | {ROW: above + parser.CurrentLineNumber})

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2].lower())
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(document.strip(), True)
    except expat.ExpatError as error:
        raise source.refusal(f"not valid XML: {error}") from None
    return builder.close()


def _aspects(holder: Element) -> list[Aspect]:
    """The opinions on a sentence or a review. SemEval 2016 gives an implicit target as NULL, from 0 to 0."""
    children = [child for child in holder if child.tag not in ("text", "sentences", "sentence")]
    elements = [element for child in children for element in child.iter() if len(element.attrib) > 1]
    aspects = [{ROLE_OF.get(name, name): value for name, value in element.items()} for element in elements]
    return [aspect for aspect in aspects if aspect.keys() & {"term", "category", "label", "start"}]


def _text(sentence: Element) -> str:
    return "".join(part for text in sentence.findall("text") for part in text.itertext())


def _drafts(element: Element, review_id: str | None) -> Iterator[Draft]:
    line: Any = element.get(ROW)
    review_id = element.get("rid", element.get("id")) if element.tag == "review" else review_id
    if element.tag == "sentence" or element.find("text") is not None:
        text = _text(element) if element.find("text") is not None else element.text
        yield line, {"id": element.get("id"), "text": text, "aspects": _aspects(element), "review_id": review_id}
    elif element.tag == "review" and (aspects := _aspects(element)):
        text = " ".join(map(_text, element.iter("sentence")))
        yield line, {"id": review_id, "text": text, "aspects": aspects, "review_id": review_id}
    else:
        for child in element:
            yield from _drafts(child, review_id)


def read_xml(source: Source) -> Iterator[Draft]:
    source.unit = "line"
    root = _parse(source)
    drafts = list(_drafts(root, None))
    if not drafts:
        raise source.refusal("not SemEval XML: it has no <sentence> with a <text>")
    if not any(draft["aspects"] for _, draft in drafts):
        holders = (element for element in root.iter() if element.find("text") is not None)
        unread = {
            inner.tag for holder in holders for child in holder for inner in child.iter() if len(inner.attrib) > 1
        }
        unread |= {element.tag for element in root.iter() if ROLE_OF.get(element.tag) in ("label", "term")} - {
            "aspectterms"
        }
        if unread and not source.options.text_only:
            raise source.refusal(f"cannot read <{min(unread)}> as an opinion; --text_only leaves the labels aside")
        for _, draft in drafts:
            del draft["aspects"]  # A test file as it was first released: nobody has looked yet.
    return iter(drafts)
