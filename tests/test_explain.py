import pytest
import torch

from tmm_absa.cli import main
from tmm_absa.inference.attention import explain
from tmm_absa.inference.loading import load_model

TEXT = "The salmon was tasty and the waiter was rude"


def test_weights_are_the_markers_attention_averaged_over_heads(atsa_model):
    model, tokenizer = load_model(str(atsa_model), attn_implementation="eager")
    ids = tokenizer("The [AS] salmon [AE] was tasty and the [AS] waiter [AE] was rude", return_tensors="pt").input_ids
    attentions = model(ids, torch.tensor([[2, 9]]), output_attentions=True).attentions
    for layer, index in (-1, -1), (1, 0):
        _, waiter = explain(str(atsa_model), TEXT, ["salmon", "waiter"], layer)
        expected = attentions[index][0].mean(0)[9, [1, 3, 5, 6, 7, 8, 10, 12, 13]]
        assert [TEXT[start:end] for start, end in waiter.weights] == TEXT.split()
        assert list(waiter.weights.values()) == pytest.approx(expected.tolist(), abs=1e-6)


def test_two_models_stand_side_by_side_and_text_stays_text(atsa_model, absa_model, tmp_path):
    page = tmp_path / "page.html"
    models = ["--model", str(atsa_model), "--model", str(absa_model)]
    main(["explain", f"{TEXT} <script>", *models, "--aspects", "waiter", "<b>", "--output", str(page)])
    html = page.read_text(encoding="utf-8")
    assert html.count('class="term"') == html.count("Not in the text") == 2
    assert "<script" not in html
    assert "&lt;b&gt;" in html


def test_a_finder_explains_what_it_finds_and_other_models_ask_for_aspects(atsa_model, acsa_model, absa_model):
    found = explain(str(absa_model), "It rained. The ice cream was tasty.", None)
    assert found[0].aspect["term"] == "ice cream"
    assert min(found[0].weights)[0] == len("It rained. ")
    assert len(explain(str(acsa_model), TEXT, ["food"])[0].weights) == len(TEXT.split())
    with pytest.raises(SystemExit, match="absa"):
        main(["explain", TEXT, "--model", str(atsa_model)])
