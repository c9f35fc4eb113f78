"""Word vectors and their tokenizer, from a GloVe text file or from an encoder's token embeddings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor
from torch.nn.functional import layer_norm, normalize
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from tmm_absa.inference.cutting import encodable
from tmm_absa.messages import UserError, note

COMMON_WORDS = 100_000  # kept beside the training words, for texts to come; a GloVe file lists the commonest first
GLOVE_SCALE = 0.4  # about the deviation of a number in a GloVe vector
SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
# As GloVe's corpus was split: "don't" is "do" and "n't".
WORD = r"\w+(?=n't\b)|n't\b|'(?:s|d|m|re|ve|ll)\b|\w+|[^\w\s]"


def like_glove(embeddings: Tensor, size: int) -> Tensor:
    """An encoder's embeddings are wide, tiny and uneven, since it normalises them itself."""
    centred = normalize(embeddings - embeddings.mean(0))
    components = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -size:]
    reduced = centred @ components
    return GLOVE_SCALE * layer_norm(reduced, reduced.shape[1:])


def read_glove(path: Path, texts: list[str]) -> tuple[PreTrainedTokenizerBase, Tensor]:
    """Lower-cased. A word that the file lacks is `[UNK]`, whose vector is zero."""
    splitter = _tokenizer([])
    needed = {
        word
        for text in texts
        for word, _ in splitter.pre_tokenizer.pre_tokenize_str(splitter.normalizer.normalize_str(encodable(text)))
    }
    vectors: dict[str, np.ndarray] = {}
    for row, word, numbers in _entries(path, needed):
        if word == word.lower() or word.lower() not in vectors:  # "Sushi" serves until "sushi" comes
            try:
                vectors[word.lower()] = np.asarray_chkfinite(numbers, dtype=np.float32)
            except ValueError:
                raise UserError(f"{path}, line {row:,}: a GloVe line is a word and then numbers; mend it") from None
    if not (found := len(needed & vectors.keys())):
        raise UserError(f"{path} has none of the training texts' words: give a GloVe text file in their language")
    note(f"{path.name} has vectors for {found:,} of the {len(needed):,} different words in the training texts")
    matrix = torch.from_numpy(np.stack(list(vectors.values())))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=_tokenizer(list(vectors)), **SPECIAL)
    return tokenizer, torch.cat([matrix.new_zeros(len(SPECIAL), matrix.shape[1]), matrix])


def _entries(path: Path, needed: set[str]) -> Iterator[tuple[int, str, list[str]]]:
    """The line, word and numbers of each entry that is worth keeping."""
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for row, line in enumerate(lines, 1):
            word, _, rest = line.partition(" ")
            if not line.strip() or (row > COMMON_WORDS and word.lower() not in needed):
                continue
            numbers = rest.split()
            if row == 1 and len(numbers) == 1:  # word2vec's and fastText's heading: words, size
                continue
            size = size or len(numbers)
            if not numbers or len(numbers) < size:
                raise UserError(
                    f"{path}, line {row:,} has too few numbers: give a whole, unzipped GloVe text file, "
                    "with a word and its vector on each line"
                )
            if len(numbers) == size:  # more is a "word" with spaces, which no token can match
                yield row, word, numbers


def _tokenizer(words: list[str]) -> Tokenizer:
    vocabulary = {word: index for index, word in enumerate([*SPECIAL.values(), *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, SPECIAL["unk_token"]))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), normalizers.Replace("’", "'")])
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    tokenizer.post_processor = processors.BertProcessing(*((end, vocabulary[end]) for end in ("[SEP]", "[CLS]")))
    return tokenizer
