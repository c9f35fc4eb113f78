"""Each baseline's default settings. Every name is a flag, and a flag that is given wins."""

from typing import Any

from tmm_absa.training.arguments import DEFAULTS as TMM
from tmm_absa.training.schedule import LOWEST_RATE_SHARE

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

ON_WORD_VECTORS = {
    "embeddings": MINILM,
    "embedding_size": 192,
    "lowest_rate_share": 0.0,  # the word vectors' share of the learning rate; 0 freezes them
    "learning_rate": 3e-3,
    "num_train_epochs": 8,
    "per_device_train_batch_size": 64,
    "hidden_size": 128,
    "dropout": 0.3,
    "max_grad_norm": 5.0,
    "weight_decay": 0.01,
}
# The MAMS paper prepares the text alike for all its models: one placeholder stands for the term.
WITH_PLACEHOLDER = ON_WORD_VECTORS | {"placeholder": True}
# On MAMS these are near chance, where macro-F1 would choose an early checkpoint for spreading its guesses.
SENTENCE_ONLY = ON_WORD_VECTORS | {"metric_for_best_model": "accuracy"}
TERMS_ONLY = {"num_train_epochs": 6}  # categories take longer to learn
BIDIRECTIONAL = {"hidden_size": 96}
CAPSNET = WITH_PLACEHOLDER | {"embedding_size": 128}
CAPSNET_BERT = {
    "model_name_or_path": "google-bert/bert-base-uncased",
    "lowest_rate_share": 1.0,
    "learning_rate": 3e-5,
    "num_train_epochs": 3,
    "per_device_train_batch_size": 32,
    "hidden_size": 300,
    "dropout": 0.1,
    "max_grad_norm": 5.0,
    "weight_decay": 0.01,
}
# As for TMM: the rate follows the encoder's size, the epochs follow the data, and the dropout is the encoder's own.
PAIR = {
    "model_name_or_path": MINILM,
    "lowest_rate_share": LOWEST_RATE_SHARE,
    "dropout": None,
    "max_grad_norm": 1.0,
} | {name: TMM[name] for name in ("learning_rate", "num_train_epochs", "per_device_train_batch_size", "weight_decay")}

DEFAULTS: dict[str, dict[str, Any]] = {
    "textcnn": SENTENCE_ONLY | {"hidden_size": 64},
    "lstm": SENTENCE_ONLY,
    "at-lstm": WITH_PLACEHOLDER,
    "atae-lstm": WITH_PLACEHOLDER,
    "bilstm-att": WITH_PLACEHOLDER | BIDIRECTIONAL,
    "td-lstm": ON_WORD_VECTORS | TERMS_ONLY,
    "ian": WITH_PLACEHOLDER | TERMS_ONLY,
    "aoa": WITH_PLACEHOLDER | TERMS_ONLY | BIDIRECTIONAL,
    "aen": WITH_PLACEHOLDER | TERMS_ONLY | {"dropout": 0.1},
    "ram": ON_WORD_VECTORS | TERMS_ONLY | BIDIRECTIONAL,
    "mgan": ON_WORD_VECTORS | TERMS_ONLY | BIDIRECTIONAL,
    "memnet": WITH_PLACEHOLDER | {"dropout": 0.1},
    "gcae": WITH_PLACEHOLDER | {"hidden_size": 64},
    "capsnet": CAPSNET,
    "capsnet-dr": CAPSNET,
    "capsnet-bert": CAPSNET_BERT,
    "capsnet-bert-dr": CAPSNET_BERT,
    "pair": PAIR,
}
