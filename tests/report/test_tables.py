import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from hubbub.corpus.utterance import Audio, Utterance
from hubbub.report.figures import error_rates
from hubbub.report.settings import View
from hubbub.report.tables import Experiment, write_tables
from hubbub.report.wer_view import format_interval
from hubbub.scoring.scored_set import HypothesisWord, ScoredUtterance, score


def scored(folder, system, split, wrong, metrics=None, count=40, text="a b c d e", known=None):
    """Every `wrong`th utterance loses its last word or two."""
    utterances = [
        Utterance(
            id=f"u{n}",
            speaker=f"s{n % 4}",
            words=tuple(text.split()),
            recording=f"u{n}",
            start=0,
            duration=2,
            channel=None,
            metadata={"gender": ["=f|_", "m"][n % 2], "age": str(10 + n), "item": f"i{n}"},
            audio=Audio(Path("a.wav"), 16000, 32000),
        )
        for n in range(count)
    ]
    hypotheses = {
        u.id: [HypothesisWord(word, 0, 1, 1) for word in u.words[: 5 if n % wrong else 4 - (n < 20)]]
        for n, u in enumerate(utterances)
    }
    experiment = Experiment("mine", system, "clean", split, folder / system / split)
    score(utterances, hypotheses, 4, metrics or {}, experiment.folder, known)
    return experiment


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def experiments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    return [
        scored(folder, system, split, wrong, {"shared_speakers": 2, "lm_weight": 12.5})
        for system, wrong in (("weak", 2), ("best_one", 10))
        for split in ("dev", "test")
    ]


@pytest.fixture(scope="module")
def tables(experiments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    write_tables(experiments, {"mine": ("gender", "age", "item", "accent")}, folder)
    return folder


def test_wer_has_the_fixed_columns_and_the_right_counts(tables):
    row = read(tables / "wer.tsv")[1]
    assert " ".join(row) == "corpus system condition split words sub del ins wer ci_low ci_high rtf cer oov"
    assert " ".join(list(row.values())[:9]) == "mine weak clean test 200 0 30 0 15.00"
    assert 5 < float(row["ci_low"]) < 15 < float(row["ci_high"]) < 25
    assert float(row["rtf"]) == 0.05


def test_metrics_are_one_to_a_row(tables):
    lines = (tables / "metrics.tsv").read_text().splitlines()
    assert lines[0] == "corpus\tsystem\tcondition\tsplit\tmetric\tvalue"
    assert [line.removeprefix("mine\tweak\tclean\tdev\t") for line in lines[1:7]] == [
        "accuracy\t85",
        "correctness\t85",
        "lm_weight\t12.5",
        "sentence_accuracy\t50",
        "shared_speakers\t2",
        "speaker_deviation\t17.3205",  # Of 70, 100, 70 and 100.
    ]
    assert len(lines) == 25


def test_speakers_and_every_breakdown_add_up_to_the_whole(tables):
    rows = read(tables / "speakers.tsv") + read(tables / "breakdown.tsv")
    rows = [row for row in rows if (row["system"], row["split"]) == ("weak", "test")]
    for column, groups in ((None, 4), ("gender", 2), ("age", 4), ("item", 40), ("accent", 1)):
        part = [row for row in rows if row.get("column") == column]
        assert (len(part), *(sum(int(row[key]) for row in part) for key in ("words", "del"))) == (
            groups,
            200,
            30,
        )
    assert [(r["value"], r["wer"]) for r in rows if r.get("column") == "gender"] == [
        ("'=f|_", "30.00"),
        ("m", "0.00"),
    ]


def test_systems_are_compared_on_test_only(tables):
    (row,) = read(tables / "significance.tsv")
    assert [row[key] for key in ("split", "system_a", "system_b", "wer_b")] == [
        "test",
        "weak",
        "best_one",
        "3.00",
    ]
    assert float(row["z"]) > 0
    assert float(row["p"]) == float(row["p_holm"]) < 0.001


def test_the_views_mark_the_best_system_and_give_their_caveats(tables):
    text, tex = (tables / "wer.md").read_text(), (tables / "wer.tex").read_text()
    assert "| best_one |     3.0 |  **3.0** |" in text
    assert r"best\_one & 3.0 & \textbf{3.0}" in tex
    for note in (
        "shares 2 speakers with training",
        "30 largest of 40 groups",
        "has a value for accent",
        "10 to 19",
    ):
        assert note in text
        assert note in tex


def test_the_same_inputs_give_the_same_bytes(experiments, tables, tmp_path):
    write_tables(experiments, {"mine": ("gender", "age", "item", "accent")}, tmp_path)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in tables.iterdir()
    }


def test_systems_on_different_utterances_are_not_compared(tmp_path):
    write_tables([scored(tmp_path, "a", "test", 2), scored(tmp_path, "b", "test", 3, count=30)], {}, tmp_path)
    assert read(tmp_path / "significance.tsv") == []
    assert "shares" not in (tmp_path / "wer.md").read_text()


@pytest.mark.parametrize("count", [0, 3])
def test_a_split_without_words_has_empty_rates(tmp_path, count):
    experiments = [scored(tmp_path, system, "test", 2, count=count, text="") for system in "ab"]
    write_tables(experiments, {"mine": ("age",)}, tmp_path)
    assert [(row["words"], row["wer"], row["ci_low"]) for row in read(tmp_path / "wer.tsv")] == [
        ("0", "", "")
    ] * 2
    assert "nan" not in (tmp_path / "wer.md").read_text()


def test_one_utterance_gets_no_interval_and_no_p_value_in_any_table(tmp_path):
    experiments = [scored(tmp_path, system, "test", 1, count=1, text="a b c d e f") for system in "ab"]
    view = View(title="T", systems=("a", "b"), conditions=("clean",), against="a")
    write_tables(experiments, {"mine": ("gender",)}, tmp_path, {"study": [view]})
    rows = read(tmp_path / "wer.tsv") + read(tmp_path / "breakdown.tsv")
    assert [(row["wer"], row["ci_low"], row["ci_high"]) for row in rows] == [("50.00", "", "")] * 4
    assert [(row["z"], row["p"], row["p_holm"]) for row in read(tmp_path / "significance.tsv")] == [("",) * 3]
    text = (tmp_path / "wer.md").read_text()
    assert "95% interval" not in text and " p |" not in text
    assert "An interval needs at least 10 utterances" in text and "A p-value needs" in text
    assert "0.0 (no p)" in (tmp_path / "study.md").read_text()


def test_the_ends_of_a_narrow_interval_are_not_rounded_into_one():
    assert format_interval({"ci_low": 0.012, "ci_high": 0.041}) == "0.01 to 0.04"


def test_cer_and_oov_are_in_the_table_and_its_views_and_oov_is_empty_without_a_vocabulary(tmp_path):
    options = {"count": 20, "text": "aaaa bbb c d e"}
    experiments = [
        scored(tmp_path, "weak", "test", 1, known={"aaaa", "bbb", "c", "d"}, **options),
        scored(tmp_path, "best_one", "test", 2, **options),
    ]
    assert viewed(experiments, tmp_path, metrics=("cer", "oov"))[1:] == [
        ["weak", "20.0", "20.0"],
        ["best_one", "**10.0**", ""],
    ]
    rows = [(row["wer"], row["cer"], row["oov"]) for row in read(tmp_path / "wer.tsv")]
    assert rows == [("40.00", "20.00", "20.00"), ("20.00", "10.00", "")]
    tex = (tmp_path / "wer.tex").read_text()
    assert r"& CER & OOV \\" in tex and r"& 20.0 & 20.0 \\" in tex
    assert not {"cer", "oov"} & {row["metric"] for row in read(tmp_path / "metrics.tsv")}


def test_without_spaces_the_views_count_characters(tmp_path):
    experiments = [scored(tmp_path, "a", split, 2, count=20, text="กิ ข้ ฉั น ว") for split in ("dev", "test")]
    write_tables(experiments, {"mine": ("gender",)}, tmp_path)
    row = read(tmp_path / "wer.tsv")[1]
    assert (row["wer"], row["cer"]) == ("20.00", "12.50")
    text = re.sub(" +", " ", (tmp_path / "wer.md").read_text())
    assert "WER" not in text and "Character error rate (%) on mine" in text and "160 characters" in text
    assert re.search(r"\| a \| 12.5 \| 12.5 \| \d.\d to 1\d.\d \| 0.0 \| 12.5 \| 0.0 \|", text)
    assert r"| =f\|\_ | 2 | 80 | 25.0 |" in text


def viewed(experiments, folder, **options):
    """The rows of a study's one table."""
    view = View(**{"title": "T", "systems": ("weak", "best_one"), "conditions": ("clean",), **options})
    write_tables(experiments, {}, folder, {"study": [view]})
    lines = [line for line in (folder / "study.md").read_text().splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line[1:-1].split(" | ")] for line in lines if "---" not in line]


def test_a_view_gives_accuracies_with_the_highest_in_bold(experiments, tmp_path):
    assert viewed(
        experiments, tmp_path, metrics=("accuracy", "sentence_accuracy", "speaker_deviation", "rtf")
    ) == [
        ["System", "accuracy", "sentence accuracy", "speaker deviation", "rtf"],
        ["weak", "85.0", "50.0", "17.3", "0.0500"],
        ["best_one", "**97.0**", "**90.0**", "3.5", "0.0500"],
    ]


def test_insertions_lower_accuracy_but_not_correctness():
    figures = error_rates(
        [
            ScoredUtterance("a", "s", {}, "CCIIS"),
            ScoredUtterance("b", "s", {}, "CD"),
            ScoredUtterance("c", "s", {}, ""),
        ]
    )
    assert (figures["accuracy"], figures["correctness"]) == (20, 60)
    assert figures["sentence_accuracy"] == pytest.approx(100 / 3)


def test_a_view_by_a_column_has_each_value_or_is_left_out(experiments, tmp_path):
    assert viewed(experiments, tmp_path, by="Gender")[:2] == [
        ["System", r"=f\|\_", "m"],
        ["weak", "30.0", "**0.0**"],
    ]
    assert len(viewed(experiments, tmp_path, by="item")[0]) == 13
    assert "12 largest of 40" in (tmp_path / "study.md").read_text()
    assert viewed(experiments, tmp_path, by="accent") == []


def test_what_was_not_tested_leaves_empty_cells(experiments, tmp_path):
    experiments = [*experiments, replace(experiments[3], condition="loud")]
    assert viewed(experiments, tmp_path, conditions=("clean", "loud", "unheard"), against="weak") == [
        ["System", "clean", "clean: gain", "loud"],
        ["weak", "15.0", "", ""],
        ["best_one", "**3.0**", "80.0 (< 0.001)", "3.0"],
    ]


@pytest.mark.parametrize("decoded", [0, 1])
def test_the_metrics_of_extras_are_shown_even_without_a_decode(experiments, tmp_path, decoded):
    (tmp_path / "metrics.json").write_text(json.dumps({"fom": 81.26, "phone_pcc": 0.4512}))
    experiments = [
        replace(experiments[1], extras=(tmp_path,), folder=experiments[1].folder if decoded else None)
    ]
    assert viewed(experiments, tmp_path, metrics=("fom", "phone_pcc"))[1:] == [["weak", "81.3", "0.451"]]
    assert ("phone_pcc", "0.4512") in {
        (row["metric"], row["value"]) for row in read(tmp_path / "metrics.tsv")
    }
    assert len(read(tmp_path / "wer.tsv")) == decoded
