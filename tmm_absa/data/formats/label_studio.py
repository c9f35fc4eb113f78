"""Label Studio's full JSON export, flattened to rows like those of its JSON-MIN export."""

import re
from typing import Any

from tmm_absa.data.labels import is_joined, is_sentiment
from tmm_absa.data.source import Source
from tmm_absa.inference.records import Aspect

# A choice of sentiment with any other name, such as `food`, labels that category.
_WHOLE_TEXT = re.compile(r"(overall|text|review)?[ _-]?(sentiment|polarity|label|choice|class)?s?", re.IGNORECASE)


def _regions(source: Source, results: list[dict[str, Any]]) -> list[Any]:
    """A region's labels and its choices come as separate results with one id."""
    regions: dict[Any, Aspect] = {}
    for index, result in enumerate(results):
        value = result.get("value") or {}
        tags = value.get("labels") or value.get("choices") or ["#".join(path) for path in value.get("taxonomy", ())]
        if "start" in value:
            span = {"term": value.get("text"), "start": value["start"], "end": value.get("end"), "labels": []}
            regions.setdefault(result.get("id", index), span)["labels"] += tags
        elif tags and all(map(is_joined, tags)):
            regions |= {tag: {"start": None, "labels": [tag]} for tag in tags}
        elif len(tags) == 1 and is_sentiment(tags[0]) and not _WHOLE_TEXT.fullmatch(result.get("from_name", "")):
            regions[index] = {"category": result["from_name"], "label": tags[0]}
        else:
            source.counts["results that mark no span, left out"] += 1
    # Results with no region among them are passed on, to be refused with their row.
    return list(regions.values()) or [str(result.get("value")) for result in results[:1]]


def flatten_task(source: Source, task: dict[str, Any]) -> dict[str, Any]:
    """A task's data, with the regions of its ground truth or else its latest annotation. Other rows are left alone."""
    if not isinstance(task.get("data"), dict) or "text" in task:
        return task
    row = ({"id": task["id"]} if "id" in task else {}) | task["data"]
    annotations = task.get("annotations") or task.get("completions") or []
    if not isinstance(annotations, list) or not all(isinstance(one, dict) for one in annotations):
        return row | {"spans": [str(annotations)]}
    done = [one for one in annotations if not one.get("was_cancelled")]
    if not done:
        return row
    if len(done) > 1:
        source.counts["tasks with several annotations, read from the ground truth or the latest"] += 1
    chosen = max(reversed(done), key=lambda one: bool(one.get("ground_truth")))
    return row | {"spans": _regions(source, chosen.get("result") or [])}
