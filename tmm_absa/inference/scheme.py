"""What a model was trained to read and to answer. It is saved in `config.json`, under `tmm`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from .records import Aspect

FORMAT = 2
TASKS = ("atsa", "acsa", "absa")
ASPECT_START, ASPECT_END = "[AS]", "[AE]"
OUTSIDE, BEGIN, INSIDE = range(3)  # a category is OUTSIDE when it is not mentioned, else BEGIN


@dataclass(frozen=True)
class Scheme:
    task: str
    labels: list[str]
    terms: bool
    categories: list[str] = field(default_factory=list)
    max_length: int = 512  # tokens in one window, markers included
    by_sentence: bool = False  # trained on single sentences, so it reads one at a time
    read_category_names: bool = False  # a category is read at its name's first token, and not at its [AS]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Scheme":
        settings = dict(config["tmm"])
        if settings.pop("format") > FORMAT:
            raise ValueError("this model was saved by a later release of tmm-absa: upgrade the package")
        return cls(
            labels=[label for _, label in sorted((int(i), x) for i, x in config["id2label"].items())], **settings
        )

    def to_config(self) -> dict[str, Any]:
        settings = asdict(self)
        labels = settings.pop("labels")
        return {
            "id2label": dict(enumerate(labels)),
            "label2id": {label: index for index, label in enumerate(labels)},
            "tmm": {"format": FORMAT, **settings},
        }

    def subject(self, aspect: Aspect) -> tuple[int, int] | str | None:
        """What this model judges of an aspect: its span, else its category, else nothing."""
        if self.terms and "start" in aspect:
            return aspect["start"], aspect["end"]
        if self.categories and "category" in aspect:
            name = str(aspect["category"])
            return self.known_category(name) or name
        return None

    def known_category(self, name: str) -> str | None:
        if name in self.categories:
            return name
        return next((known for known in self.categories if known.casefold() == name.strip().casefold()), None)
