from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from praatio import textgrid

from hubbub.backgrounds.seeds import seed_timeline
from hubbub.backgrounds.settings import Backgrounds
from hubbub.backgrounds.timeline import at_speed, labelled_timeline, marks_of, with_labels
from hubbub.backgrounds.tracking import accuracy, confusion
from hubbub.backgrounds.transforms import LEAST_PRIOR, log_priors
from hubbub.corpus.utterance import BACKGROUND, Audio, Mark, Utterance
from hubbub.errors import InputError
from hubbub.formats.rttm import write_rttm
from hubbub.formats.textgrid import write_textgrids
from hubbub.frontend.features import Features

NAMES = ("clean", "music")
SEGMENT = Utterance(
    id="u", speaker="s", words=(), recording="my talk", start=10, duration=3, audio=Audio(Path(), 100, 2000)
)


@pytest.mark.parametrize("seed", range(10))
def test_a_timeline_comes_back_from_its_rttm_file(tmp_path, seed):
    timeline = np.repeat(np.random.default_rng(seed).integers(0, 2, 15), 20)
    write_rttm([SEGMENT], [marks_of(timeline, NAMES)], tmp_path / "rttm")
    found = labelled_timeline(
        with_labels([SEGMENT], Backgrounds(labels=tmp_path / "rttm"), "utf-8"), np.array([0, 300]), NAMES
    )
    np.testing.assert_array_equal(
        found[:-1], timeline[1:]
    )  # Labels go by a frame's middle, and output by its start.


def test_what_an_rttm_file_leaves_out_is_clean_but_a_recording_that_it_lacks_is_unknown(tmp_path):
    (tmp_path / "rttm").write_bytes(
        b"\xef\xbb\xbf;; note\r\nSPEAKER my_talk 1 5 6.01 <NA> <NA> Music <NA>\r\n"
    )
    utterances = with_labels(
        [SEGMENT, replace(SEGMENT, recording="other")], Backgrounds(labels=tmp_path / "rttm"), "utf-8"
    )
    assert (
        labelled_timeline(utterances, np.array([0, 290, 300]), NAMES).tolist()
        == [1] * 100 + [0] * 190 + [-1] * 10
    )


@pytest.mark.parametrize(
    "line", ["SPEAKER a 1 0,5 1 <NA> <NA> music", "a 0 1 music", "SPEAKER a 1 nan 1 <NA> <NA> x"]
)
def test_a_line_that_is_not_rttm_is_named(tmp_path, line):
    (tmp_path / "rttm").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match="rttm:2: expected RTTM"):
        with_labels([SEGMENT], Backgrounds(labels=tmp_path / "rttm"), "utf-8")


def test_a_textgrid_has_each_speakers_tiers_at_the_recordings_times(tmp_path):
    utterances = [replace(SEGMENT, recording="../a", speaker=name) for name in "xy"]
    write_textgrids(utterances, {"background": [[Mark('"loud"', 0, 2)], [Mark("music", 1, 3)]]}, tmp_path)
    [path] = tmp_path.iterdir()
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=False)
    assert [(tier.name, *tier.entries[0]) for tier in grid.tiers] == [
        ("x - background", 10, 12, '"loud"'),
        ("y - background", 11, 13, "music"),
    ]


def test_accuracy_is_the_mean_recall_however_rare_a_background_is():
    counts = confusion(np.array([0] * 8 + [1, 1, -1]), np.array([0] * 8 + [0, 1, 1]), 2, 2)
    assert counts.tolist() == [[8, 0], [1, 1]]
    assert accuracy(counts, NAMES, NAMES) == 75


def test_a_column_seeds_one_background_for_each_value():
    utterances = [replace(SEGMENT, metadata={"room": room} if room else {}) for room in ("hall", "", "car")]
    raw = Features(np.zeros((4, 13), np.float32), np.array([0, 2, 3, 4]), np.zeros(3, int), np.zeros(4))
    names, timeline, _ = seed_timeline(utterances, raw, Backgrounds(column="Room"))
    assert (names, timeline.tolist()) == (("car", "hall"), [1, 1, -1, 0])


def test_clustering_finds_backgrounds_under_louder_speech():
    random = np.random.default_rng(0)
    truth = np.repeat(random.integers(0, 2, 40), 240)
    frames = random.normal(size=(len(truth), 13)).astype(np.float32)
    frames[:, 0] += np.where(random.random(len(truth)) < 0.7, 50, 10 * truth)
    raw = Features(frames, np.array([0, len(truth)]), np.zeros(1, int), frames[:, 0].copy())
    np.testing.assert_array_equal(seed_timeline([SEGMENT], raw, Backgrounds(clusters=2))[1], truth)


def test_the_backgrounds_of_a_faster_copy_come_earlier():
    marks = {BACKGROUND: (Mark("music", 1.0, 2.0),)}
    utterance = Utterance(id="", speaker="", words=(), recording="", duration=2, marks=marks, audio=None)
    assert at_speed(utterance, 1.25).marks == {BACKGROUND: (Mark("music", 0.8, 1.6),)}


def test_a_background_costs_more_the_less_a_speaker_has_it():
    timeline = np.repeat([0, 1], [90, 10])
    assert np.exp(log_priors(timeline, 3)) == pytest.approx([1, 0.3, LEAST_PRIOR])
    assert log_priors(np.zeros(5, int), 1) == [0]
