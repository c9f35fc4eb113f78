"""What was looked for in each text, so that no record claims the absence of something that nobody labelled."""

from tmm_absa.inference.records import Record


def with_annotated(records: list[Record]) -> list[Record]:
    """The records of one file, each with `annotated`: its own, or else whatever the file labels anywhere."""
    aspects = [aspect for record in records for aspect in record.get("aspects", [])]
    labelled = {
        "terms": any("term" in aspect for aspect in aspects),
        "categories": sorted({aspect["category"] for aspect in aspects if "category" in aspect}),
    }
    nothing = {"terms": False, "categories": []}
    return [
        {**record, "annotated": record.get("annotated") or (labelled if "aspects" in record else nothing)}
        for record in records
    ]
