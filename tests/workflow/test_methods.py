"""All five methods in one system, on audio with events, backgrounds and false starts."""

import pytest


@pytest.fixture(scope="module")
def together(new_run, demo, demo_run):
    run = new_run()
    sounds = {"events": {"breath": "sounds/breath"}, "backgrounds": {"music": "sounds/music"}}
    stored = {"start": str(demo_run / "results/models/synthetic/default")}
    systems = {
        "stored": {
            "train": stored,
            "spot": {"words": ["yellow", "near the", "/B R IH JH/"]},
            "tested_in": ["clean", "messy"],
        },
        "adapted": {"train": {**stored, "adapt": True, "condition": "messy"}, "tested_in": "messy"},
        "all": {
            "frontend": {"type": "ff", "bands": 18, "static_energy": False},
            "train": {"condition": "messy", "stage": "lda_mllt"},
            "decode": {"adapt": True, "mllr": True, "pronunciation_probabilities": True, "beam": 11},
            "backgrounds": {"switch_cost": 20, "per_speaker": False},
            "fillers": {"kind": "phones", "cost": 2},
            "tested_in": "messy",
        },
        "no_filler": {"train": stored, "tested_in": "disfluent"},
        "filler": {"train": stored, "fillers": {"kind": "syllables"}, "tested_in": "disfluent"},
    }
    conditions = {
        "messy": {"events": {}, "backgrounds": {}, "disfluencies": {}},
        "disfluent": {"words": {"tokens": 300}, "disfluencies": {}},
    }
    corpora = {"c": {"path": "corpus", "lexicon": "lexicon.txt"}}
    run(
        {
            "root": str(demo),
            "corpora": corpora,
            "sounds": sounds,
            "conditions": conditions,
            "systems": systems,
        }
    )
    return run


def test_together_they_remove_many_errors_and_track_what_is_not_speech(together):
    assert together.wer()["all", "messy"] < 0.7 * together.wer()["stored", "messy"]
    assert together.metric("background_accuracy")["all", "messy"] > 75
    assert " breath" in (together.folder / "results/details/c/all/messy/test/events.ctm").read_text()


def test_a_stored_model_decodes_as_it_did_when_it_was_trained(together, demo_run):
    ours, theirs = (
        folder / "results/details" / name / "clean/test/hypotheses.txt"
        for folder, name in ((together.folder, "c/stored"), (demo_run, "synthetic/default"))
    )
    assert ours.read_text() == theirs.read_text()


def test_adapting_a_stored_model_removes_errors(together):
    assert together.wer()["adapted", "messy"] < together.wer()["stored", "messy"]


def test_a_filler_removes_errors_on_disfluent_words(together):
    assert together.wer()["filler", "disfluent"] < 0.7 * together.wer()["no_filler", "disfluent"]


def test_keywords_are_spotted_by_the_network_and_in_the_lattices(together):
    assert (
        together.metric("fom")["stored", "clean"] > 60
        and together.metric("fom_lattice")["stored", "clean"] > 80
    )
    hits = together.table("details/c/stored/clean/test/hits.tsv")
    assert {hit["keyword"] for hit in hits if hit["method"] == "network"} == {
        "yellow",
        "near the",
        "/B R IH JH/",
    }
