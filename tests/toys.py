"""Toy reviews and tiny untrained encoders, so that tests train real models in seconds without a download."""

import json
import random
import string

NOUNS = {"salmon": "food", "tea": "food", "ice cream": "food", "waiter": "staff", "chef": "staff", "bed": "room"}
ADJECTIVES = {"tasty": "positive", "lovely": "positive", "rude": "negative", "stale": "negative", "okay": "neutral"}
FILLERS = ["We arrived on Tuesday", "Arrived on Tuesday", "It rained", "We came by train", "My aunt came too"]


def toy_records(count, seed=0):
    """One polarity a text, which even a tiny encoder learns; each text is made unique by a number."""
    generator = random.Random(seed)
    records = []
    for number in range(count):
        text, aspects = "", []
        adjective = generator.choice(list(ADJECTIVES))
        for noun in generator.sample(list(NOUNS), generator.choice([0, 1, 1, 1, 2, 2])):
            text += " and the " if text else "The "
            span = {"term": noun, "start": len(text), "end": len(text) + len(noun)}
            aspects.append({**span, "category": NOUNS[noun], "label": ADJECTIVES[adjective]})
            text += f"{noun} {generator.choice(['is', 'was', 'is very'])} {adjective}"
        text = f"{text or generator.choice(FILLERS)}{generator.choice([f' {seed}{number}'] * 5 + [''])}."
        records.append({"id": f"{seed}-{number}", "text": text, "aspects": aspects})
    return records


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def save_backbone(folder, family="bert", **settings):
    """Each family gets the kind of tokenizer that its real checkpoints have."""
    import torch
    from transformers import AutoConfig, AutoModel

    tokenizer = _tokenizer(family)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 130}
    sizes |= {"hidden_dim" if family == "distilbert" else "intermediate_size": 64}
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "cls", "sep", "bos", "eos")}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), **(sizes | ids | settings))
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _tokenizer(family):
    from transformers import BertTokenizer, DebertaV2Tokenizer, RobertaTokenizer, XLMRobertaTokenizer

    texts = [record["text"] for record in toy_records(200)] + [string.printable, "food staff room 枕头很软但是房间吵"]
    if family in ("roberta", "modernbert"):
        return RobertaTokenizer().train_new_from_iterator([texts], 400, show_progress=False)
    characters = sorted(set("".join(texts)) - set(string.whitespace))
    words = sorted({word for text in texts for word in text.rstrip(".").split() if word.isalpha()})
    if family in ("bert", "distilbert"):
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
        pieces = dict.fromkeys(pieces + [word.lower() for word in words])
        return BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})
    pieces = [(piece, -5.0) for piece in ["▁", *characters, *(f"▁{word}" for word in words)]]
    if family == "xlm-roberta":
        return XLMRobertaTokenizer(vocab=[(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>", "<mask>")] + pieces)
    return DebertaV2Tokenizer(vocab=[(name, 0.0) for name in ("[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]")] + pieces)


def training_flags(backbone, folder, **flags):
    """The flags of a run on toy files in `folder`, into `folder / "out"`. A flag set to None is left out."""
    for seed, (split, count) in enumerate({"train": 240, "validation": 30, "test": 31}.items()):
        if f"{split}_file" not in flags:
            flags[f"{split}_file"] = write_records(folder / f"{split}.jsonl", toy_records(count, seed))
    defaults = {"task": "atsa", "model_name_or_path": backbone, "output_dir": folder / "out", "learning_rate": 5e-3}
    defaults |= {"num_train_epochs": 2, "per_device_train_batch_size": 16, "threads": 1}
    return [
        str(part)
        for name, value in (defaults | flags).items()
        if value is not None
        for part in (f"--{name}", *(value if isinstance(value, list) else [value]))
    ]


def train(backbone, folder, **flags):
    import run_tmm

    run_tmm.main(training_flags(backbone, folder, **flags))
    return folder / "out"


def baseline_flags(model, backbone, folder, **flags):
    """As `training_flags`, for a small baseline on the backbone or on its token embeddings."""
    on_encoder = model == "pair" or "bert" in model
    small = {"model": model, "hidden_size": None if model == "pair" else 16, "dropout": 0.05}
    small |= {} if on_encoder else {"model_name_or_path": None, "embeddings": backbone, "learning_rate": 2e-2}
    return training_flags(backbone, folder, **(small | flags))
