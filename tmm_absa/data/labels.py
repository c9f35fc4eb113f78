"""One name for each label, however it is spelled."""

from tmm_absa.inference.records import CONFLICT, NEUTRAL

_SPELLINGS = {"positive": "pos", "negative": "neg", NEUTRAL: "neu neut", CONFLICT: "conf"}
_POLARITIES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())}


def canonical_label(value: object) -> str:
    """`Pos`, `POS ` and `positive` are one label. Any other keeps its name; numbers stay numbers."""
    name = str(value).strip()
    return _POLARITIES.get(name.lower(), name)
