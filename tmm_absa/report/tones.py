"""Which labels are praise and which are criticism."""

import re
import shlex
from collections.abc import Sequence
from enum import IntFlag

from tmm_absa.data.labels import canonical_label
from tmm_absa.messages import UserError
from tmm_absa.report.subjects import plain


class Tone(IntFlag):
    NEITHER = 0
    PRAISE = 1
    CRITICISM = 2
    BOTH = 3


_WORDS = {
    Tone.PRAISE: r"pos|positi(ve?|f|v[oa]|ef)|pozitif|pozytywny|good|正面|正向|积极|긍정|tích cực|положительный",
    Tone.CRITICISM: r"neg|n[eé]gati(ve?|f|v[oa]|ef)|negatywny|bad|负面|負面|负向|消极|부정|tiêu cực|отрицательный",
    Tone.NEITHER: r"neu|neutr(al|e|o|a|aal|alny)|netral|nötr|中性|中立|중립|trung tính|нейтральный",
    Tone.BOTH: r"conflict|mixed",
}
_DEGREE = r"((very|strongly|extremely|somewhat|slightly|mildly|weakly)[ _-]?)?"


def _grade_tones(labels: Sequence[str]) -> dict[str, Tone]:
    """Signed numbers go by their sign, and grades from one to five as stars do. Other numbers could mean anything."""
    matches = [re.fullmatch(r"([+-]?\d+)(?:\.0)?( ?stars?)?", plain(label)) for label in labels]
    grades = {label: int(match[1]) for label, match in zip(labels, matches, strict=True) if match}
    if len(grades) < len(labels):
        return {}
    lowest, highest = min(grades.values()), max(grades.values())
    if lowest < 0 and highest <= -2 * lowest:
        middle = 0
    elif lowest >= 1 and highest == 5:
        middle = 3
    else:
        return {}
    return {
        label: Tone.PRAISE if grade > middle else Tone.CRITICISM if grade < middle else Tone.NEITHER
        for label, grade in grades.items()
    }


def label_tones(labels: Sequence[str], source: str, praise: Sequence[str], criticism: Sequence[str]) -> dict[str, Tone]:
    tones = {
        label: tone
        for label in labels
        for tone, words in _WORDS.items()
        if re.fullmatch(f"{_DEGREE}({words})", plain(label))
    }
    listed = ", ".join(map(shlex.quote, sorted(labels)[:20]))
    if not praise and not criticism:
        tones |= _grade_tones(labels)
        if len(tones) < len(labels):
            raise UserError(
                f"{source} has the labels {listed}, and their names do not say which are praise and which are "
                "criticism. Add `--praise LABEL ... --criticism LABEL ...`; the rest will count as neutral."
            )
        return tones

    flagged = dict.fromkeys(labels, Tone.NEITHER)
    for tone, names in ((Tone.PRAISE, praise), (Tone.CRITICISM, criticism)):
        for name in names:
            meant = [label for label in labels if plain(label) == plain(canonical_label(name))]
            if not meant:
                raise UserError(f"{source} has no label {name!r}. Its labels are {listed}.")
            for label in meant:
                flagged[label] |= tone
    return {label: flagged[label] or tones.get(label, Tone.NEITHER) for label in labels}
