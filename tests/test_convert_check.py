import json
import os
import re
import subprocess
import sys

import pytest

from tmm_absa.cli import main

TRAIN = """id,text,term,label
1,Good soup but bad tea,soup,pos
1,Good soup but bad tea,tea,neg
2,Fine café,café,pos
3,Fine café,café,neg
4,We came at six,,
"""


@pytest.fixture
def train(tmp_path):
    (tmp_path / "train.csv").write_text(TRAIN, encoding="utf-8")
    return str(tmp_path / "train.csv")


def facts(output):
    return dict(re.findall(r"^ +(\S.*?)  +(\S.*)$", output, re.MULTILINE))


def test_converted_records_convert_to_themselves(train, tmp_path, capsys):
    main(["convert", train])
    first = capsys.readouterr().out
    assert json.loads(first.splitlines()[1])["aspects"] == [{"term": "café", "start": 5, "end": 9, "label": "positive"}]
    (tmp_path / "a.jsonl").write_text(first, encoding="utf-8")
    main(["convert", str(tmp_path / "a.jsonl")])
    assert capsys.readouterr().out == first


def test_check_counts_and_finds_problems(train, capsys):
    main(["check", train])
    output = capsys.readouterr().out
    expected = {
        "texts": "4",
        "with no aspects": "1",
        "duplicate texts": "1",
        "aspects": "4",
        "positive": "2 (50.0%)",
        "multi-aspect multi-sentiment": "50.0% (2 of 4 term instances)",
        "length in characters": "median 9, 95% up to 21, longest 21",
        "contradictory labels": "1",
    }
    assert facts(output).items() >= expected.items()
    assert "id 3: 'café' is positive and negative" in output


def test_check_compares_files_and_goes_on_past_a_bad_one(train, tmp_path, capsys):
    (tmp_path / "test.csv").write_text("text,term,label\nGOOD soup but bad tea ,tea,meh\nOld bun,cake,neg\n")
    with pytest.raises(SystemExit, match=r"(?s)absent\.csv: no such file.*test\.csv, row 3"):
        main(["check", str(tmp_path / "absent.csv"), train, str(tmp_path / "test.csv")])
    assert re.search(r"texts shared by .*: 1\nlabels in .* lacks: meh", capsys.readouterr().out)


def test_the_multi_sentiment_share_is_that_of_the_mams_paper(data_dir, capsys):
    main(["check", *map(str, data_dir.glob("semeval14/Restaurants_*.xml"))])
    counts = re.findall(r"\(([\d,]+) of ([\d,]+) term", capsys.readouterr().out)
    assert [sum(int(pair[side].replace(",", "")) for pair in counts) for side in (0, 1)] == [1283, 4827]


@pytest.mark.parametrize("command", ["convert", "check"])
def test_the_light_commands_load_no_model_library_and_need_no_utf8_locale(train, command):
    script = (
        f"import sys; from tmm_absa.cli import main; main([{command!r}, {train!r}]); "
        "assert not {'torch', 'transformers', 'datasets'} & set(sys.modules)"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, env=os.environ | locale)
