"""Scores as a table for people to read."""

from tmm_absa.evaluation.absa_metric.figures import Scores

NOTES = {
    "n_unanswered": "Counted as wrong, having no predicted label",
    "n_conflict_left_out": "Left out, being labelled conflict",
    "n_unlabelled_left_out": "Left out, having no gold label",
    "n_unjudged_left_out": "Left out, being of a kind that the model does not judge",
    "n_term_polarity_left_out": "Terms left out of polarity, being conflict or unlabelled",
    "n_category_polarity_left_out": "Categories left out of polarity, being conflict or unlabelled",
}
PRF = ("precision", "recall", "f1")


def format_scores(scores: Scores) -> str:
    """The figures of `score_records` in percent, with a dash where there was nothing to measure."""
    labels = [key.removeprefix("f1_") for key in scores if key.startswith("f1_")]
    polarity = {"all aspects": ["accuracy", "macro_f1", "n_aspects"]} | {
        f"texts whose aspects {verb}": [f"{verb}ing_accuracy", f"{verb}ing_macro_f1", f"n_{verb}ing_aspects"]
        for verb in ("agree", "disagree")
    }
    classes = {label: [f"{figure}_{label}" for figure in PRF] for label in labels}
    finding = {
        name + title: [f"{kind}{suffix}_{figure}" for figure in PRF]
        for kind, name in (("term", "terms"), ("category", "categories"))
        for suffix, title in (("", ""), ("_polarity", " with polarity"))
    }
    texts = {
        "every aspect right": ["text_accuracy", "n_texts"],
        "no term found, of those with none": ["termless_accuracy", "n_termless_texts"],
    }
    blocks = [
        _block(scores, ["Polarity", "accuracy", "macro-F1", "aspects"], polarity),
        _block(scores, ["Class", "precision", "recall", "F1"], classes),
        _block(scores, ["Finding", "precision", "recall", "F1"], finding),
        _block(scores, ["Calibration", "error"], {"score against accuracy": ["calibration_error"]}),
        _block(scores, ["Texts", "share", "texts"], texts),
        "\n".join(f"{why}: {scores[key]:,.0f}" for key, why in NOTES.items() if scores.get(key)),
    ]
    return "\n\n".join(filter(None, blocks))


def _block(scores: Scores, header: list[str], keys: dict[str, list[str]]) -> str:
    rows = [
        [f"  {title}", *(_cell(scores, key) for key in row)]
        for title, row in keys.items()
        if any(key in scores and not key.startswith("n_") for key in row)
    ]
    lines = (title.ljust(36) + "".join(cell.rjust(11) for cell in cells) for title, *cells in [header, *rows])
    return "\n".join(lines) if rows else ""


def _cell(scores: Scores, key: str) -> str:
    if key not in scores:
        return "-"
    return f"{scores[key]:,.0f}" if key.startswith("n_") else f"{100 * scores[key]:.2f}"
