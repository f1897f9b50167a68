"""What a change makes a run do again, and what it never loses."""

import os
import re
import shutil

import pytest

from hubbub.api import Model

MODEL = "results/models/c/default"


def jobs(output):
    return set(re.findall(r"^\[.*?\] (\w+)", output, re.MULTILINE))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".snakemake" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def set_aside(run, name):
    return [path.read_bytes() for path in run.folder.glob(f"results/set-aside/*/{name}")]


def with_system(config, name="default", **keys):
    return config | {"systems": {name: config["systems"]["default"] | keys}}


@pytest.fixture
def project(new_run, undisturbed, config):
    """A finished run that was moved, along with its corpus and lexicon."""
    run, corpus = new_run(), config["corpora"]["c"]
    shutil.copytree(undisturbed.folder, run.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copytree(corpus["path"], run.folder / "corpus", copy_function=shutil.copyfile)
    shutil.copyfile(corpus["lexicon"], run.folder / "lexicon.txt")
    run.config = config | {"corpora": {"c": {"path": "corpus", "lexicon": "lexicon.txt"}}}
    assert jobs(run(run.config)) == {"check", "describe", "tables"}
    return run


def swap_two_words(path):
    """At the same size and time."""
    before = path.stat()
    first, second, *rest = path.read_text().split(" ")
    path.write_text(" ".join([second, first, *rest]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_reruns_follow_from_content_and_the_test_set_never_retrains(project):
    test, train = (min(project.folder.glob(f"corpus/{split}/*/*.txt")) for split in ("test", "train"))
    for path in (test, train, project.folder / "lexicon.txt"):
        path.touch()
    assert "Nothing to be done" in project(project.config)
    swap_two_words(test)
    before = contents(project.folder)
    assert "train c/default mono" not in project(project.config, "--dry-run")
    assert contents(project.folder) == before
    assert jobs(project(project.config)) == {
        "check",
        "describe",
        "extract",
        "tune_units",
        "graph",
        "decode",
        "score",
        "export",
        "tables",
    }
    assert not set_aside(project, "*")
    swap_two_words(train)
    assert "train c/default mono" in project(project.config, "--dry-run")


def test_a_corpus_that_is_away_costs_nothing(project):
    before = contents(project.folder / "work")
    (project.folder / "corpus").rename(project.folder / "unmounted")
    for flags in (["--dry-run"], []):
        assert "does not exist" in project(project.config, *flags, succeeds=False)
    (project.folder / "unmounted").rename(project.folder / "corpus")
    assert "Nothing to be done" in project(project.config)
    assert contents(project.folder / "work").keys() == before.keys()


def test_missing_and_damaged_outputs_are_made_again(finished, config):
    before = contents(finished.folder / MODEL)
    for name in ("results/tables/wer.tex", f"{MODEL}/final.mdl"):
        (finished.folder / name).unlink()
    shutil.rmtree(finished.folder / "work/extract")
    assert jobs(finished(config)) == {"extract", "export", "tables"}
    assert (finished.folder / "results/tables/wer.tex").exists()
    mono, tri = sorted(finished.folder.glob("work/train/*/tree"), key=lambda path: path.stat().st_size)
    tri.write_bytes(mono.read_bytes())
    assert {"train", "graph", "decode"} <= jobs(finished(config))
    assert contents(finished.folder / MODEL) == before


def test_what_hubbub_did_not_write_is_set_aside(finished, config):
    edited = ["tables/wer.tsv", "details/c/default/guessed-train.txt", "models/c/default/lexicon.txt"]
    for name in (*edited, "notes.txt", "models/c/default/notes.txt"):
        (finished.folder / "results" / name).write_text(f"my {name}")
    output = finished(with_system(config, decode={"lm_weight": 11}))
    for name in edited:
        assert set_aside(finished, name) == [f"my {name}".encode()] and f"Moved results/{name}" in output
    assert output.count("Moved") == len(edited)
    assert (finished.folder / MODEL / "notes.txt").exists() and (
        finished.folder / "results/notes.txt"
    ).exists()
    assert Model.load(finished.folder / MODEL).card.decode.lm_weight == 11


def test_a_model_that_cannot_be_made_again_is_set_aside_whole(finished, config):
    before = contents(finished.folder / MODEL)
    shutil.rmtree(finished.folder / "work/export")
    finished(with_system(config, decode={"lm_weight": 11}))
    [kept] = finished.folder.glob("results/set-aside/*/models/c/default")
    assert contents(kept) == before


def test_a_renamed_systems_results_do_not_pass_for_current(finished, config):
    assert "train" not in jobs(finished(with_system(config, "renamed")))
    for top in ("models", "details"):
        assert [path.name for path in finished.folder.glob(f"results/{top}/c/*/")] == ["renamed"]
    assert set_aside(finished, "models/c/default/final.mdl")


def test_a_run_never_changes_the_model_that_it_starts_from(finished, config):
    before, training = contents(finished.folder / MODEL), {"start": MODEL, "adapt": True}
    assert "Copy it to a folder of your own" in finished(with_system(config, train=training), succeeds=False)
    finished(with_system(config, "adapted", train=training))
    assert contents(finished.folder / MODEL) == before
    assert "Nothing to be done" in finished(with_system(config, "adapted", train=training))
