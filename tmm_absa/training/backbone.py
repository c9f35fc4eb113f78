"""A backbone, or a finished TMM model, made ready to train on some records."""

from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from tmm_absa.inference.cutting import sentences
from tmm_absa.inference.loading import load_tokenizer, load_weights, model_class, read_config
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.records import CONFLICT, Record
from tmm_absa.inference.scheme import ASPECT_END, ASPECT_START, Scheme
from tmm_absa.messages import UserError
from tmm_absa.training.collator import first_position
from tmm_absa.training.examples import Example, training_examples

SHORTEST_WINDOW = 128


def prepare(
    name: str,
    task: str,
    records: list[Record],
    *,
    max_length: int = 512,
    keep_conflict: bool = False,
    read_category_names: bool = False,
    layers: int | None = None,
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase, list[Example]]:
    saved = read_config(name)
    model_class(name, saved)
    earlier = Scheme.from_config(saved) if "tmm" in saved else None
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if layers:
        _keep_lowest(layers, config)
    tokenizer = load_tokenizer(name)
    tokenizer.add_tokens([ASPECT_START, ASPECT_END], special_tokens=True)
    limit = min(max_length, positions_of(config))
    read_category_names |= bool(earlier and earlier.read_category_names)
    scheme, examples = fit_scheme(
        tokenizer.backend_tokenizer, task, records, limit, keep_conflict, earlier, read_category_names
    )

    config.update({**scheme.to_config(), "use_cache": False, "output_hidden_states": False, "output_attentions": False})
    model = load_weights(name, config=config, dtype=torch.float32, ignore_mismatched_sizes=True)
    if earlier:
        _reuse_head(model, load_weights(name))
    else:
        _start_markers(model, tokenizer)
    return model, tokenizer, examples


def fit_scheme(
    tokenizer: Tokenizer,
    task: str,
    records: list[Record],
    max_length: int,
    keep_conflict: bool,
    earlier: Scheme | None = None,
    read_category_names: bool = False,
) -> tuple[Scheme, list[Example]]:
    """The scheme that suits the training records, and their marked examples."""
    if max_length < 16:
        raise UserError("--max_length must be 16 or more")
    # Training reads each text whole where it can, since a category's label belongs to the whole text.
    scheme = replace(
        _scheme(task, records, max_length, keep_conflict, earlier), read_category_names=read_category_names
    )
    marker = Marker(tokenizer, scheme)
    examples = training_examples(records, marker)
    needed = [len(example["input_ids"]) for example in examples]
    needed += [2 * len(tail) for tail, _ in marker.tails(scheme.categories)]  # so that they stay in one window
    needed += [earlier.max_length if earlier else SHORTEST_WINDOW]
    # An `acsa` model cannot tell which sentence a category is about, so it reads as much as it can at once.
    by_sentence = task != "acsa" and reads_by_sentence(records, earlier)
    return replace(scheme, max_length=min(max_length, max(needed)), by_sentence=by_sentence), examples


def positions_of(config: PreTrainedConfig) -> int:
    """The most tokens that an encoder can read."""
    return config.max_position_embeddings - first_position(config)


def _keep_lowest(layers: int, config: PreTrainedConfig) -> None:
    if layers > config.num_hidden_layers:
        raise UserError(f"--layers must be at most {config.num_hidden_layers}, which is all that this encoder has")
    config.num_hidden_layers = layers
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]


def _scheme(task: str, records: list[Record], max_length: int, keep_conflict: bool, earlier: Scheme | None) -> Scheme:
    aspects = [aspect for record in records for aspect in record["aspects"]]
    labels = {aspect["label"] for aspect in aspects if "label" in aspect} - (set() if keep_conflict else {CONFLICT})
    terms = any("start" in aspect for aspect in aspects)
    categories = sorted({aspect["category"] for aspect in aspects if "category" in aspect})
    if earlier and earlier.task == task:
        terms, categories = terms or earlier.terms, list(dict.fromkeys(earlier.categories + categories))
    return Scheme(task, sorted(labels), terms and task != "acsa", categories if task != "atsa" else [], max_length)


def reads_by_sentence(records: list[Record], earlier: Scheme | None) -> bool:
    single = sum(len(sentences(record["text"])) <= 1 for record in records)
    return single >= (0.5 if earlier and earlier.by_sentence else 0.9) * len(records)


@torch.no_grad()
def _start_markers(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
    """From the vectors of `[` and `]`: resizing alone would make the two markers nearly the same."""
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    vectors = model.get_input_embeddings().weight
    for marker, bracket in (ASPECT_START, " ["), (ASPECT_END, "]"):
        bracket_id = tokenizer.encode(bracket, add_special_tokens=False)[-1]
        vectors[tokenizer.convert_tokens_to_ids(marker)] = vectors[bracket_id]


@torch.no_grad()
def _reuse_head(model: Any, earlier: Any) -> None:
    model.polarity.weight.normal_(std=model.config.initializer_range)
    model.polarity.bias.zero_()
    for label, row in model.config.label2id.items():
        if (earlier_row := earlier.config.label2id.get(label)) is not None:
            model.polarity.weight[row] = earlier.polarity.weight[earlier_row]
            model.polarity.bias[row] = earlier.polarity.bias[earlier_row]
