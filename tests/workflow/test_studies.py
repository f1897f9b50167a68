"""Both methods from end to end, on the demo corpus with made-up sounds."""

import numpy as np
import pytest
import soundfile
import yaml
from scipy.signal import butter, sosfilt

RATE = 16000


def write_clips(folder, band, seconds):
    folder.mkdir()
    for number in range(5):
        random = np.random.default_rng(number)
        shape = butter(3, np.array(band) * random.uniform(0.9, 1.1), "bandpass", fs=RATE, output="sos")
        noise = sosfilt(shape, random.normal(0, 0.1, round(seconds * random.uniform(0.7, 1.3) * RATE)))
        soundfile.write(folder / f"{number}.flac", np.pad(noise, RATE // 4), RATE)
    return folder.name


def run_study(run, demo, sounds, study):
    (run.folder / "mine.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    corpus = {"path": str(demo / "corpus"), "lexicon": str(demo / "lexicon.txt"), "lm": "loop"}
    run({"corpora": {"c": corpus}, "sounds": sounds, "studies": ["mine.yaml"]})
    return run


@pytest.fixture(scope="module")
def backgrounds(new_run, demo):
    run = new_run()
    sounds = {"backgrounds": {"hiss": write_clips(run.folder / "hiss", (1500, 6000), 3)}}
    systems = {
        "cmllr": {},
        "async": {"backgrounds": {"condition": "noisy"}},
        "oracle": {"backgrounds": {"condition": "noisy", "switching": "given"}, "tested_in": "noisy"},
        "adaptive": {
            "train": {"condition": "noisy"},
            "backgrounds": {"adaptive": True, "switch_cost": 40},
            "tested_in": "noisy",
        },
        "clustered": {"backgrounds": {"clusters": 2, "switching": "phone"}, "tested_in": "clean"},
    }
    tables = [
        {"title": "Errors", "against": "cmllr"},
        {"title": "Tracking", "metrics": "background_accuracy"},
    ]
    return run_study(
        run,
        demo,
        sounds,
        {"conditions": {"noisy": {"backgrounds": {}}}, "systems": systems, "tables": tables},
    )


def test_following_the_background_beats_one_transform_for_each_speaker(backgrounds):
    wer = backgrounds.wer()
    errors = dict.fromkeys(["async", "cmllr"], 0)
    for row in backgrounds.table("tables/wer.tsv"):  # Dev and test together, as either alone is too small.
        if row["condition"] == "noisy" and row["system"] in errors:
            errors[row["system"]] += sum(int(row[kind]) for kind in ("sub", "del", "ins"))
    assert errors["async"] < errors["cmllr"]
    assert wer["async", "clean"] < wer["cmllr", "clean"] + 2


def test_training_on_disturbed_speech_with_its_backgrounds_beats_it_too(backgrounds):
    assert backgrounds.wer()["adaptive", "noisy"] < backgrounds.wer()["cmllr", "noisy"]


def test_backgrounds_are_found_in_audio_without_labels(backgrounds):
    rows = backgrounds.table("details/c/clustered/clean/test/background_shares.tsv")
    shares = [float(row["background1"]) + float(row["background2"]) for row in rows]
    assert shares == pytest.approx([100] * len(rows), abs=0.02)
    assert backgrounds.wer()["clustered", "clean"] < backgrounds.wer()["cmllr", "clean"] + 2


def test_backgrounds_are_tracked_and_written_out(backgrounds):
    accuracy = backgrounds.metric("background_accuracy")
    assert 85 < accuracy["async", "noisy"] < accuracy["oracle", "noisy"] == 100
    folder = backgrounds.folder / "results/details/c/async/noisy/test"
    assert " hiss " in (folder / "backgrounds.rttm").read_text()
    assert len(list(folder.glob("textgrids/*.TextGrid"))) == len(backgrounds.table(folder / "utterances.tsv"))
    assert [row["true"] for row in backgrounds.table(folder / "background_confusion.tsv")] == [
        "clean",
        "hiss",
    ]


def test_a_study_has_its_own_tables(backgrounds):
    view = (backgrounds.folder / "results/tables/mine.md").read_text()
    assert "## Errors on c" in view and "noisy: gain" in view
    assert "cmllr" not in view.partition("## Tracking on c")[2]


@pytest.fixture(scope="module")
def events(new_run, demo):
    run = new_run()
    sounds = {
        "breath": write_clips(run.folder / "breath", (800, 5000), 0.5),
        "smack": write_clips(run.folder / "smack", (300, 2000), 0.06),
    }
    condition = {"events": {"every": 1.5, "coarse": ["breath", "smack"], "false_marks": 0.2}}
    systems = {
        "events": {"train": {"condition": "spliced", "events": {"start": "phone", "repair": True}}},
        "plain": {},
    }
    return run_study(
        run, demo, {"events": sounds}, {"conditions": {"spliced": condition}, "systems": systems}
    )


def test_event_models_remove_most_of_the_errors_that_events_cause(events):
    wer = events.wer()
    assert (
        wer["events", "spliced"] - wer["plain", "clean"]
        < (wer["plain", "spliced"] - wer["plain", "clean"]) / 2
    )


def test_events_are_detected_and_timed(events):
    assert events.metric("event_f1")["events", "spliced"] > 85
    assert " filled_pause" in (events.folder / "results/details/c/events/spliced/test/events.ctm").read_text()


def test_realignment_drops_false_marks_and_resolves_coarse_ones(events):
    assert events.metric("false_marks_dropped")["events", "spliced"] > 80
    repaired = (events.folder / "results/details/c/events/repaired.txt").read_text()
    assert "[breath]" in repaired and "[smack]" in repaired and "|" not in repaired
    assert len(events.table("details/c/events/label_changes.tsv")) == 2 * 8
    assert (events.folder / "results/details/c/event_rates-spliced.svg").exists()
