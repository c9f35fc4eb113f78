import shutil

import pytest
import torch
from runs import state, weights
from toys import ADJECTIVES, baseline_flags

import run_baseline
from tmm_absa.baselines import word_vectors
from tmm_absa.baselines.word_vectors import read_glove
from tmm_absa.inference.loading import load_predictor
from tmm_absa.messages import UserError


@pytest.fixture
def vectors_of(tmp_path):
    def read(content, training_text, text):
        (path := tmp_path / "glove.txt").write_bytes(content.encode())
        tokenizer, vectors = read_glove(path, [training_text])
        return vectors[tokenizer.encode(text, add_special_tokens=False)].tolist()

    return read


@pytest.mark.parametrize("heading", ["", "\ufeff", "7 2\n"])
@pytest.mark.parametrize("end", ["\n", " \r\n", "\n\n"])
def test_spaces_case_and_contractions(vectors_of, heading, end):
    lines = ["Tea 9 9", ". . . 8 8", "tea 1 0", "at 10 7 7", "do 2 0", "n't 3 0", "Sushi 4 0", ". 5 0", "TEA 9 9"]
    found = vectors_of(heading + end.join(lines), "tea", "TEA don’t sushi at.")
    assert found == [[1, 0], [2, 0], [3, 0], [4, 0], [0, 0], [5, 0]]


def test_a_rare_word_is_kept_only_if_training_has_it(vectors_of, monkeypatch):
    monkeypatch.setattr(word_vectors, "COMMON_WORDS", 2)
    assert vectors_of("a 1 1\nb 2 2\nc 3 3\nd 4 4\n", "a d", "a b c d") == [[1, 1], [2, 2], [0, 0], [4, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1\n", "line 2 has too few numbers"),
        ("a 1 2\nb 1 x\n", "line 2: a GloVe line"),
        ("a 1 nan\n", "line 1: a GloVe line"),
        ("PK\x03\x04", "unzipped"),
        ("z 1 2\n", "none of the training texts' words"),
        ("", "none of the training texts' words"),
    ],
)
def test_a_damaged_file_is_named(vectors_of, content, message):
    with pytest.raises(UserError, match=f"glove.txt.*{message}"):
        vectors_of(content, "a b", "")


def test_a_model_on_glove_stands_alone_and_knows_words_that_training_lacked(backbone, tmp_path):
    torch.manual_seed(0)
    vectors = {word: torch.randn(8).tolist() for word in ["the", "is", "was", "tea", *ADJECTIVES]}
    vectors["surly"] = vectors["rude"]
    (private := tmp_path / "private").mkdir()
    glove = private / "toy.8d.txt"
    glove.write_text("".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items()))
    run_baseline.main(baseline_flags("gcae", backbone, tmp_path, embeddings=glove, num_train_epochs=3))
    shutil.rmtree(private)

    out = tmp_path / "out"
    assert state(out)["settings"]["embeddings"] == str(glove)
    assert state(out)["done"]["train"]["embeddings"] == "toy.8d.txt"
    assert not any(
        "private" in path.read_text() for path in out.glob("*") if "config" in path.name or "README" in path.name
    )
    torch.testing.assert_close(weights(out)["embeddings.weight"][4:], torch.tensor(list(vectors.values())))  # frozen
    (record,) = load_predictor(str(out)).predict([{"text": "The tea is surly.", "aspects": ["tea"]}])
    assert record["aspects"][0]["label"] == "negative"
