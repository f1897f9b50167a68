import json
import os
import shutil
import subprocess

import pytest


def rules_rerun(before, after):
    return {step.partition("/")[0] for step, stamp in after.items() if before.get(step) != stamp}


@pytest.fixture(scope="module")
def finished(new_run, demo):
    """The demo corpus, in a folder with an awkward name, with one test recording emptied."""
    run = new_run('Žofie\'s "run" 1')
    corpus = shutil.copytree(demo / "corpus", run.folder / "my corpus")
    broken = min(corpus.glob("test/*/*.opus"))
    broken.write_bytes(b"")
    (run.folder / "results").mkdir()
    (run.folder / "results/notes.txt").write_text("mine")
    config = {"corpora": {"c": {"path": "my corpus", "lexicon": str(demo / "lexicon.txt")}}}
    return run, config, run(config), broken


def test_the_demo_corpus_is_recognised_and_its_table_printed(finished):
    run, _, output, _ = finished
    assert run.wer()["default", "clean"] < 8
    assert "Word error rate (%) on c" in output
    header = " ".join(run.table("tables/wer.tsv")[0])
    assert header == "corpus system condition split words sub del ins wer ci_low ci_high rtf cer oov"


def test_a_test_utterance_without_audio_is_listed_and_its_words_count_as_deleted(finished):
    run, _, _, broken = finished
    assert broken.stem in (run.folder / "results/details/c/rejected.tsv").read_text()
    [row] = [
        r for r in run.table("details/c/default/clean/test/utterances.tsv") if broken.stem in r["utterance"]
    ]
    assert int(row["del"]) == int(row["words"]) == len(broken.with_suffix(".txt").read_text().split())


def test_the_ctm_has_times_and_confidences(finished):
    lines = (
        (finished[0].folder / "results/details/c/default/clean/test/hypotheses.ctm").read_text().splitlines()
    )
    assert len(lines) > 500
    assert all(float(f[2]) >= 0 and float(f[3]) > 0 and 0 < float(f[5]) <= 1 for f in map(str.split, lines))


def test_the_stored_model_is_plain_kaldi_with_a_format_version(finished):
    model = finished[0].folder / "results/models/c/default"
    card = json.loads((model / "model.json").read_text())
    assert card["format_version"] == 3 and card["decode"]["lm_weight"] > 0
    for command in (["gmm-info", "final.mdl"], ["tree-info", "tree"], ["fstinfo", "HCLG.fst"]):
        assert subprocess.run(command, cwd=model, capture_output=True).returncode == 0


def test_a_second_run_does_nothing_and_leaves_the_users_files_alone(finished):
    run, config, _, _ = finished
    assert "Nothing to be done" in run(config)
    assert (run.folder / "results/notes.txt").read_text() == "mine"


def test_one_core_gives_the_same_tables_as_two(finished, new_run):
    run, config, _, _ = finished
    alone = new_run()
    alone({**config, "root": str(run.folder)}, "--cores=1")
    for name in ("wer.md", "metrics.tsv", "speakers.tsv"):
        assert (alone.folder / "results/tables" / name).read_text() == (
            run.folder / "results/tables" / name
        ).read_text()


def test_a_changed_decoding_option_retrains_nothing(finished):
    run, config, _, _ = finished
    before = run.stamps()
    run({**config, "systems": {"default": {"decode": {"beam": 11}}}})
    assert rules_rerun(before, run.stamps()) == {"decode", "score", "export", "tables"}


def test_rescoring_a_word_loop_with_a_trigram_removes_errors(finished):
    run, config, _, _ = finished
    before = run.stamps()
    run(
        {
            **config,
            "systems": {"loop": {"lm": "loop"}, "rescored": {"lm": "loop", "rescore_lm": {"order": 3}}},
        }
    )
    assert run.wer()["rescored", "clean"] < run.wer()["loop", "clean"]
    assert "train" not in rules_rerun(before, run.stamps())
    assert len(run.table("tables/significance.tsv")) == 1


def test_a_transcript_replaced_by_an_older_file_is_noticed(finished):
    run, config, _, broken = finished
    config = {**config, "systems": {"default": {"train": {"stage": "mono"}}}}
    run(config)
    assert not (run.folder / "results/models/c/default/final.alimdl").exists()  # Only `sat` made one.
    words = int(run.table("tables/wer.tsv")[-1]["words"])
    transcript = broken.with_suffix(".txt")
    transcript.write_text(transcript.read_text().strip() + " again")
    os.utime(transcript, (0, 0))
    run(config)
    assert int(run.table("tables/wer.tsv")[-1]["words"]) == words + 1


def test_a_failure_shows_its_cause_on_the_terminal(new_run, demo):
    run = new_run()
    (run.folder / "lexicon.txt").write_text("one W AH N\ntwo\n")
    output = run({"corpora": {"c": {"path": str(demo / "corpus"), "lexicon": "lexicon.txt"}}}, succeeds=False)
    assert "lexicon.txt" in output and "two" in output
    assert "Traceback" not in output


def test_an4_is_recognised_as_well_as_by_kaldis_recipe(new_run, shared):
    run = new_run()
    corpus = {"format": "sphinx", "path": ".", "lexicon": "etc/an4.dic", "lm": "etc/an4.lm"}
    run({"root": str(shared / "an4"), "corpora": {"an4": corpus}})
    assert run.wer()["default", "clean"] <= 7.5
