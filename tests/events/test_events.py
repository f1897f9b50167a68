import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from hubbub.config.load import parse
from hubbub.corpus.utterance import Audio, Mark, Utterance
from hubbub.events.bouts import join_bouts
from hubbub.events.detection import score_detection
from hubbub.events.labels import LabelChanges, written
from hubbub.events.settings import Events
from hubbub.events.tags import read_tags
from hubbub.report.event_rates import write_event_rates
from hubbub.text.normalise import normalise

BREATH, SMACK, EITHER = ("breath",), ("smack",), ("breath", "smack")


def tokens(line, settings=Events(), **tags):
    corpus = parse({"corpora": {"c": {"path": "c", "events": tags}}}, "/").corpora["c"]
    return read_tags(normalise(line, corpus.reading.text), settings)


def test_only_tags_are_events_by_default():
    assert tokens("um <Breath> ++UH++ [sta] <unk> [door slam]") == (
        "um",
        BREATH,
        ("filled_pause",),
        "<unk>",
        ("door_slam",),
    )


def test_a_corpus_maps_its_own_tags_and_words_to_classes():
    tags = {"Um": "filled_pause", "[SPK]": ["breath", "smack"], "<breath>": []}
    assert tokens("So, um, [spk] <breath> yes", **tags) == ("so", ("filled_pause",), EITHER, "yes")


def test_tags_can_be_merged_or_ignored():
    assert tokens("a [cough]", Events(models="one_class")) == ("a", ("event",))
    assert tokens("a [cough]", Events(models="none")) == ("a",)


def test_changes_are_counted_gap_by_gap():
    old = written([EITHER, "a", BREATH, "b", SMACK, "c"])
    new = written([SMACK, "a", SMACK, "b", "c", BREATH])
    assert LabelChanges.between([old], [new]) == LabelChanges(kept=1, substituted=1, deleted=1, added=1)


@pytest.mark.parametrize("seed", range(20))
def test_changes_account_for_every_mark(seed):
    random = np.random.default_rng(seed)
    old, new = (
        [(random.integers(3), [BREATH, SMACK, EITHER][random.integers(3)]) for _ in range(n)]
        for n in random.integers(0, 6, 2)
    )
    changes = LabelChanges.between([old], [new])
    assert (changes.before, changes.kept + changes.substituted + changes.added) == (len(old), len(new))


def test_a_hit_needs_the_class_and_the_boundaries():
    references = [Mark("breath", 1, 2), Mark("cough", 4, 5), Mark("smack", 8, 9)]
    hit, wrong_class = Mark("breath", 0.9, 1.7), Mark("laugh", 4.2, 5.2)
    too_short, false = Mark("smack", 8.4, 8.6), Mark("smack", 7, 7.1)
    assert score_detection([references], [[hit, wrong_class, false, too_short]]) == pytest.approx(
        {
            "event_precision": 25,
            "event_recall": 100 / 3,
            "event_f1": 200 / 7,
            "event_f1_any_class": 400 / 7,
            "event_class_accuracy": 50,
        }
    )


def test_saying_cough_at_every_pause_fails():
    """Even with the exact edges of each pause, half of which hold an event."""
    classes = ["breath", "smack", "cough", "laugh", "filled_pause"]
    pauses = [Mark("cough", n, n + 0.5) for n in range(100)]
    spliced = [pause._replace(label=classes[n % 5]) for n, pause in enumerate(pauses[::2])]
    assert score_detection([spliced], [pauses])["event_f1"] == pytest.approx(40 / 3)
    assert score_detection([spliced], [spliced])["event_f1"] == 100


def test_an_annotator_group_that_marks_far_more_is_pointed_out(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 8000), 8000)
    one = Utterance(
        id="", speaker="", words=(), recording="a", duration=60, audio=Audio(tmp_path / "a.wav", 8000, 8000)
    )
    utterances = [
        replace(
            one,
            speaker=str(n),
            words=("[spk]",) * (12 if n < 6 else 3),
            metadata={"team": "$a$" if n < 6 else "bcde"[n % 4], "gender": "fm"[n % 2]},
        )
        for n in range(60)
    ]
    write_event_rates(utterances, tmp_path, "rates")
    with (tmp_path / "rates.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(row["value"], row["all"]) for row in rows if row["stands_out"] == "1"] == [("$a$", "12.00")]
    assert "differs markedly" in (tmp_path / "rates.md").read_text()
    assert "<svg" in (tmp_path / "rates.svg").read_text()


def test_bursts_of_one_class_are_one_event_unless_a_pause_parts_them():
    bursts = [Mark("laugh", 1, 1.2), Mark("laugh", 1.3, 1.5), Mark("cough", 1.5, 1.7), Mark("cough", 2, 2.2)]
    assert join_bouts(bursts) == [Mark("laugh", 1, 1.5), *bursts[2:]]
