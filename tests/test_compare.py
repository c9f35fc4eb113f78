import json
import random

import numpy as np
import pytest
from runs import ROOT
from toys import toy_records, write_records

from tmm_absa.cli import main
from tmm_absa.leaderboard.answers import copy_answers
from tmm_absa.leaderboard.bootstrap import paired_bootstrap

LABELS = ["positive", "neutral", "negative"]
GOLD = toy_records(200)
GOLD[0]["aspects"] = [{"category": "food", "label": "conflict"}]


def guessed(share, seed=0, gold=GOLD, **extra):
    draw = random.Random(seed)

    def guess(aspect):
        return aspect | {"label": aspect["label"] if draw.random() < share else draw.choice(LABELS)}

    return [record | {"aspects": list(map(guess, record["aspects"]))} | extra for record in gold]


@pytest.fixture
def tmm(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records(tmp_path / "gold.jsonl", GOLD)

    def run(*words, **files):
        for name, records in files.items():
            write_records(tmp_path / f"{name}.jsonl", records)
        main(list(words))
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in words else out

    return run


@pytest.mark.parametrize("flags", [[], ["--keep_conflict"]])
@pytest.mark.parametrize("extra", [{}, {"annotated": {"terms": True, "categories": ["food", "staff", "room"]}}])
def test_each_side_scores_as_in_tmm_score(tmm, flags, extra):
    a, b = guessed(0.9, **extra), guessed(0.4, **extra)
    result = tmm("compare", "gold.jsonl", "a.jsonl", "b.jsonl", "--json", *flags, a=a, b=b)
    for side in "ab":
        scores = tmm("score", "gold.jsonl", f"{side}.jsonl", "--json", *flags)
        for figure in "accuracy", "macro_f1":
            assert result[figure][side] == pytest.approx(scores[figure])
    accuracy = result["accuracy"]
    assert 0 < accuracy["low"] < accuracy["difference"] < accuracy["high"] and accuracy["p"] < 0.001


def test_the_text_is_repeatable_and_a_run_ties_with_itself(tmm):
    text = tmm("compare", "gold.jsonl", "a.jsonl", "b.jsonl", a=guessed(0.4), b=guessed(0.9))
    assert "B is better" in text and text == tmm("compare", "gold.jsonl", "a.jsonl", "b.jsonl")
    tie = tmm("compare", "gold.jsonl", "a.jsonl", "a.jsonl", "--json")["macro_f1"]
    assert (tie["difference"], tie["low"], tie["high"], tie["p"]) == (0, 0, 0, 1)


def test_a_side_may_be_the_seeds_of_one_recipe(tmm, tmp_path):
    for seed in 1, 2:
        (folder := tmp_path / f"runs/seed-{seed}").mkdir(parents=True)
        write_records(folder / "predictions.jsonl", guessed(0.8, seed))
        (folder / "run.json").write_bytes((ROOT / f"results/mams-atsa-minilm/seed-{seed}.json").read_bytes())
    result = tmm("compare", "gold.jsonl", "runs", "b.jsonl", "--json", b=guessed(0.5))
    assert (result["n_runs_a"], result["n_runs_b"]) == (2, 1)
    assert result == tmm("compare", "gold.jsonl", "runs/seed-1", "runs/seed-2", "--versus", "b.jsonl", "--json")
    (folder / "run.json").write_bytes((ROOT / "results/mams-acsa-minilm/seed-2.json").read_bytes())
    with pytest.raises(SystemExit, match="differ in more than their seed"):
        tmm("compare", "gold.jsonl", "runs", "b.jsonl")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (guessed(0.8, gold=toy_records(200, seed=5)), "b.jsonl is of another test set"),
        (guessed(0.8)[:-1], "200 gold records and 199"),
        (guessed(0.8, annotated={"terms": True, "categories": []}), "one found its own aspects"),
        ([GOLD[0]] + [{"text": record["text"]} for record in GOLD[1:]], "judge different aspects"),
    ],
)
def test_other_test_sets_are_refused(tmm, other, message):
    with pytest.raises(SystemExit, match=message):
        tmm("compare", "gold.jsonl", "a.jsonl", "b.jsonl", a=guessed(0.8), b=other)


def simulated(generator, gold, difficulty, skill):
    """A sentence's aspects are right or wrong together, which a bootstrap by aspect would take for evidence."""
    is_right = generator.random(len(gold)) < skill + difficulty
    return [
        [(LABELS[one], LABELS[one - (not right)]) for one in labels]
        for labels, right in zip(gold, is_right, strict=True)
    ]


def rejections(trials, gain=0.0, seeds=1, seed_luck=0.0):
    generator, ps = np.random.default_rng(0), []
    for trial in range(trials):
        gold = [generator.integers(3, size=size).tolist() for size in generator.integers(1, 5, size=150)]
        difficulty = generator.uniform(-0.2, 0.2, len(gold))
        a, b = (
            [simulated(generator, gold, difficulty, generator.normal(skill, seed_luck)) for _ in range(seeds)]
            for skill in (0.7 + gain, 0.7)
        )
        ps.append([figure["p"] for figure in paired_bootstrap(a, b, samples=300, seed=trial).values()])
    return (np.array(ps) < 0.05).mean(axis=0)


def test_equal_systems_are_told_apart_one_time_in_twenty():
    assert all(0.025 <= rate <= 0.08 for rate in rejections(400))


def test_the_luck_of_seeds_is_mostly_not_taken_for_a_gain():
    assert all(rate <= 0.1 for rate in rejections(100, seeds=3, seed_luck=0.05))


def test_a_real_gain_is_found():
    assert all(rate >= 0.8 for rate in rejections(30, gain=0.2))


def test_three_sentences_prove_nothing():
    right, wrong = [[("positive", "positive")]] * 3, [[("positive", "negative")]] * 3
    assert paired_bootstrap([right], [wrong])["accuracy"]["p"] == 0.25


def test_kept_answers_to_a_repeated_text_compare_as_the_predictions_do(tmm, tmp_path):
    gold = GOLD[:40] * 3
    a = write_records(tmp_path / "a.jsonl", guessed(0.5, gold=gold))
    copy_answers(a, tmp_path / "seed-1.answers.json")
    direct = tmm("compare", "thrice.jsonl", "a.jsonl", "b.jsonl", "--json", thrice=gold, b=guessed(0.9, 1, gold))
    assert tmm("compare", "thrice.jsonl", "seed-1.answers.json", "b.jsonl", "--json") == direct
