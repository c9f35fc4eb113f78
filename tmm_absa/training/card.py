"""The model card. It is made from names, counts and scores alone, so it holds no text, path or token of the user's."""

import json
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from tmm_absa.baselines.config import scheme_of
from tmm_absa.data.corpora import CORPORA
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import note
from tmm_absa.training.folder import RunFolder, digest_if_present

FIGURES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "term_f1": "Term F1",
    "term_polarity_f1": "Term and polarity F1",
    "category_f1": "Category F1",
    "category_polarity_f1": "Category and polarity F1",
}
# Any other flag whose value is a string may be a path, or a name from the user's files.
NAMED_SETTINGS = ("lr_scheduler_type", "optim")
IN_FACTS = ("learning_rate", "num_train_epochs", "seed")


def write_card(folder: RunFolder, repository: str | None) -> None:
    """A card that the user has edited is left as it is."""
    if not folder.done("train"):
        return
    path = folder.path / "README.md"
    if "card" in folder.state and digest_if_present(path) not in (None, folder.state["card"]):
        note(f"{path} has been edited, so it is kept; delete it to have it written afresh")
        return
    config = json.loads((folder.path / "config.json").read_bytes())
    scheme = scheme_of(config) if "baseline" in config else Scheme.from_config(config)
    card = model_card(folder.state, scheme, repository or folder.state["done"].get("push", {}).get("repository"))
    if not path.exists() or path.read_bytes() != card.encode():
        path.write_bytes(card.encode())
    folder.state["card"] = digest_if_present(path)
    folder.save()


def model_card(state: dict[str, Any], scheme: Scheme, repository: str | None) -> str:
    base = state["settings"]["model_name_or_path"]
    base = None if not base or Path(base).is_absolute() else base
    baseline = state["settings"].get("model")
    title = repository.split("/")[-1] if repository else f"{baseline or 'tmm'}-{scheme.task}"
    results = [
        {"split": split, **state["scored"][split], "scores": scores}
        for split in ("validation", "test")
        if (scores := {key: value for key in FIGURES if (value := state["done"].get(split, {}).get(key)) is not None})
    ]
    corpora = state["data"]["train"]["corpora"]
    environment = Environment(
        loader=PackageLoader("tmm_absa.training", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(code=_code, python=_python, names=_names)
    return environment.get_template("card.md.jinja").render(
        metadata=yaml.safe_dump(_metadata(title, base, corpora, results), sort_keys=False, allow_unicode=True),
        title=title,
        repository=repository,
        base=base,
        baseline=baseline,
        teachers=len(state["settings"].get("teacher", [])),
        scheme=scheme,
        families={_family(corpus) for split in state["data"].values() for corpus in split["corpora"]},
        mams_only=set(map(_family, corpora)) == {"mams"},
        sample_scored=any("sample" in map(_family, result["corpora"]) for result in results),
        data=state["data"],
        results=results,
        figures={key: name for key, name in FIGURES.items() if any(key in result["scores"] for result in results)},
        facts=state["done"]["train"],
        settings={
            name: value
            for name, value in (state["settings"] | state["done"]["train"].get("settings", {})).items()
            if name in NAMED_SETTINGS or (isinstance(value, int | float) and name not in IN_FACTS)
        },
        version=state["version"],
    )


def _metadata(title: str, base: str | None, corpora: list[str | None], results: list[dict[str, Any]]) -> dict[str, Any]:
    entries = [
        {
            "task": {"type": "text-classification", "name": "Aspect-based sentiment analysis"},
            "dataset": {
                "name": _names(result["corpora"]),
                "type": (len(result["corpora"]) == 1 and result["corpora"][0]) or "custom",
                "split": result["split"],
            },
            "metrics": [
                {"type": key, "name": FIGURES[key], "value": round(value, 4)} for key, value in result["scores"].items()
            ],
        }
        for result in results
    ]
    metadata: dict[str, Any] = {
        "library_name": "transformers",
        "pipeline_tag": "text-classification",
        "tags": ["aspect-based-sentiment-analysis", "tmm-absa"],
        "base_model": base,
        "datasets": [corpus for corpus in corpora if _family(corpus) == "hub"],
        "model-index": entries and [{"name": title, "results": entries}],
    }
    return {key: value for key, value in metadata.items() if value}


def _family(corpus: str | None) -> str:
    return "own" if corpus is None else corpus.split("-")[0] if corpus in CORPORA else "hub"


def _names(corpora: list[str | None]) -> str:
    return " + ".join(corpus or "own data" for corpus in corpora)


def _code(name: str) -> str:
    """A label or category as inline code, which stays text whatever is in it."""
    return "`" + " ".join(name.replace("`", "'").split()) + "`"


def _python(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
