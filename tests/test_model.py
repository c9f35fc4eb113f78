import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toys import save_backbone, toy_records
from transformers import AutoModelForTokenClassification, BertConfig, GPT2Config, TrainingArguments

from modeling_tmm import MODEL_CLASSES
from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.inference.batching import batches_by_length
from tmm_absa.inference.marking import Window
from tmm_absa.inference.torch_runtime import torch_predictor
from tmm_absa.messages import UserError
from tmm_absa.training.backbone import prepare
from tmm_absa.training.collator import FixedShape, MultiAspectCollator
from tmm_absa.training.ordering import OrderedByLength
from tmm_absa.training.trainer import build_trainer
from tmm_absa.training.validation import Validation

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RECORDS = with_annotated(toy_records(16))
# Large weights make a leak between texts show, and a short local window makes ModernBERT's sliding mask matter.
SETTINGS = {"initializer_range": 0.3, "local_attention": 4}


@pytest.fixture(scope="module", params=MODEL_CLASSES)
def family(request, tmp_path_factory):
    return str(save_backbone(tmp_path_factory.mktemp("family"), request.param, **SETTINGS))


def on_device(batch):
    return {name: on_device(value) if isinstance(value, dict) else value.to(DEVICE) for name, value in batch.items()}


def logits_and_gradients(model, batch, examples):
    model.zero_grad()
    output = model(**on_device(batch))
    output.loss.backward()
    logits = [row[: len(example["labels"])] for row, example in zip(output.logits, examples, strict=False)]
    return logits, {name: weight.grad.clone() for name, weight in model.named_parameters() if weight.grad is not None}


@pytest.mark.parametrize(("task", "attention"), [("atsa", None), ("absa", None), ("acsa", "eager")])
def test_packed_logits_and_gradients_equal_the_padded_ones(family, task, attention):
    model, _, examples = prepare(family, task, RECORDS)
    if attention:
        model.set_attn_implementation(attention)
    model.to(DEVICE).eval()
    padded = MultiAspectCollator(model.config, pack=False)(examples)
    expected = logits_and_gradients(model, padded, examples)
    packs = model.config.model_type != "deberta-v2"
    for fixed in (None, FixedShape.fitting(examples, 20)) if packs else (None,):
        batch = MultiAspectCollator(model.config, fixed=fixed)(examples)
        assert (len(batch["input_ids"]) < len(examples)) == packs
        torch.testing.assert_close(logits_and_gradients(model, batch, examples), expected, atol=2e-4, rtol=1e-3)
    alone = [logits_and_gradients(model, MultiAspectCollator(model.config)([one]), [one])[0][0] for one in examples]
    torch.testing.assert_close(alone, expected[0], atol=2e-4, rtol=1e-3)


def test_the_loss_is_cross_entropy_over_aspects_read_at_their_markers(backbone):
    model, tokenizer, examples = prepare(str(backbone), "atsa", RECORDS)
    batch = MultiAspectCollator(model.config, pack=False)(examples)
    output = model.eval()(**batch, output_hidden_states=True)
    at_markers = output.hidden_states[-1][batch["input_ids"] == tokenizer.convert_tokens_to_ids("[AS]")]
    labels = torch.tensor([label for example in examples for label in example["labels"]])
    torch.testing.assert_close(output.loss, torch.nn.functional.cross_entropy(model.polarity(at_markers), labels))


def test_a_saved_model_loads_back_whole(family, tmp_path):
    model, tokenizer, _ = prepare(family, "absa", RECORDS)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(type(model).from_pretrained(tmp_path).state_dict(), model.state_dict(), atol=0, rtol=0)
    start, end = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids(["[AS]", "[AE]"])]
    assert torch.cosine_similarity(start, end, dim=0) < 0.9


def test_a_stock_class_cannot_take_the_head_for_its_own(atsa_model):
    _, report = AutoModelForTokenClassification.from_pretrained(atsa_model, output_loading_info=True)
    assert "classifier.weight" in report["missing_keys"]


def test_another_backbone_is_refused_with_the_choices(tmp_path):
    GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(UserError, match=r"gpt2.*roberta"):
        prepare(str(tmp_path), "atsa", RECORDS)


def test_absence_is_taught_only_for_what_was_labelled(backbone):
    terms_only = {"text": "The tea was lovely", "aspects": [{"term": "tea", "start": 4, "end": 7, "label": "positive"}]}
    one_category = {"text": "The chef was rude", "aspects": [{"category": "staff", "label": "negative"}]}
    other_category = {"text": "It rained", "aspects": [], "annotated": {"terms": False, "categories": ["food"]}}
    food = {"text": "Lovely", "aspects": [{"category": "food", "label": "conflict"}]}
    records = [with_annotated([record])[0] for record in (terms_only, one_category, other_category, food)]
    _, _, examples = prepare(str(backbone), "absa", records)
    assert [example["mention_labels"] for example in examples] == [
        [0, 1, 0, 0, -100, -100],
        [-100, -100, -100, -100, -100, 1],
        [-100, -100, 0, -100],
        [-100, 1, -100],
    ]
    assert set(examples[3]["labels"]) == {-100}


def test_prediction_keeps_as_many_categories_in_a_window_as_training_did(tmp_path):
    backbone = save_backbone(tmp_path, max_position_embeddings=512)
    aspects = [{"category": f"room {number}", "label": ["good", "bad"][number % 2]} for number in range(20)]
    model, tokenizer, (example,) = prepare(str(backbone), "absa", with_annotated([{"text": "Tea", "aspects": aspects}]))
    marker = torch_predictor(model, tokenizer).marker
    assert [window.input_ids for window in marker.mark(["Tea"], [None])[0]] == [example["input_ids"]]


def test_training_on_a_few_longer_texts_still_reads_by_sentence(backbone, atsa_model):
    longer = [{**record, "text": record["text"] + " It rained."} for record in RECORDS[:4]]
    assert prepare(str(atsa_model), "atsa", RECORDS + longer)[0].config.tmm["by_sentence"]
    assert not prepare(str(backbone), "atsa", RECORDS + longer)[0].config.tmm["by_sentence"]


def test_fixed_shapes_leave_validation_as_it_is(atsa_model, tmp_path):
    records = with_annotated([record for record in toy_records(60, seed=5) if record["aspects"]])
    model, tokenizer, examples = prepare(str(atsa_model), "atsa", records)
    validation = Validation(records, torch_predictor(model, tokenizer).marker, keep_conflict=False)
    scores = []
    for compiled in False, True:
        training = TrainingArguments(
            tmp_path, per_device_train_batch_size=16, remove_unused_columns=False, use_cpu=True
        )
        training.torch_compile = compiled  # set late, it fixes the shapes and compiles nothing
        scores.append(build_trainer(model, training, examples, validation).evaluate()["eval_accuracy"])
    assert scores[0] == scores[1] > 0.8


@given(st.lists(st.integers(3, 60), min_size=1, max_size=40))
def test_packing_keeps_each_text_whole_and_apart(lengths):
    examples = [{"input_ids": [text + 1] * n, "aspect_positions": [1, n - 1]} for text, n in enumerate(lengths)]
    batch = MultiAspectCollator(BertConfig())(examples)
    tokens = batch["input_ids"]
    assert tokens.flatten().bincount()[1:].tolist() == lengths
    assert torch.equal(batch["attention_mask"][:, 0] == 0, tokens[:, :, None] == tokens[:, None, :])
    read = batch["text_rows"][:, None], batch["aspect_positions"]
    assert tokens[read].tolist() == [[text + 1] * 2 for text in range(len(lengths))]
    assert batch["position_ids"][read].tolist() == [example["aspect_positions"] for example in examples]


@pytest.mark.parametrize("task", ["atsa", "acsa"])
def test_under_a_tenth_of_a_mams_batch_is_padding(data_dir, task):
    def length(record):
        return len(record["text"].split()) + 2 * len(record["aspects"]) + 2

    def padding(batches):
        collated = [MultiAspectCollator(BertConfig(), pack)(batch)["input_ids"] for pack, batch in batches]
        return sum(int((ids == 0).sum()) for ids in collated) / sum(ids.numel() for ids in collated)

    corpus = load_corpus(f"mams-{task}")
    train, test = (
        [{"input_ids": [1] * length(record), "aspect_positions": [1]} for record in corpus[split]]
        for split in ("train", "test")
    )
    random.Random(0).shuffle(train)
    ordered = list(OrderedByLength(train, 32, seed=0))
    starts = range(0, len(train), 32)
    assert padding((False, train[start : start + 32]) for start in starts) > 0.3
    assert padding((True, train[start : start + 32]) for start in starts) < 0.1
    assert padding((False, ordered[start : start + 32]) for start in starts) < 0.1
    windows = [Window(example["input_ids"], [1], ["food"], (0, 1)) for example in test]
    for budget in 1024, 16384:
        assert padding((False, [test[i] for i in batch]) for batch in batches_by_length(windows, budget)) < 0.1
