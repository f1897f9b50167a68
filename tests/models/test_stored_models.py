import json
import shutil
from pathlib import Path

import pytest

from hubbub.api import InputError, Model
from hubbub.card import FORMAT_VERSION

HERE = Path(__file__).parent
SAMPLE, WORDS = HERE / "sample.opus", (HERE / "sample.txt").read_text().split()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_each_format_version_works_after_a_move(tmp_path, version):
    folder = shutil.copytree(HERE / f"version{version}", tmp_path / "my ‘modèl’ | copy")
    assert json.loads((folder / "model.json").read_text())["format_version"] == version
    model = Model.load(folder)
    assert sum(word in WORDS for word in model.transcribe(SAMPLE).text.split()) >= 0.6 * len(WORDS)
    aligned = model.align(SAMPLE, " ".join(WORDS))
    assert aligned.text.split() == WORDS
    assert aligned.words[0].start < 0.6 and aligned.words[-1].end > aligned.duration - 0.6


def test_a_model_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="later release"):
        Model.load(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["model.json", "final.mdl", "final.mat", "HCLG.fst", "rescore.fst", "words.txt", "backgrounds.mat"],
)
def test_a_file_that_was_cut_short_is_reported(tmp_path, name):
    folder = shutil.copytree(HERE / "version1", tmp_path / "model")
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[: len(data) // 32 * 16])
    with pytest.raises(InputError, match="damaged"):
        Model.load(folder).transcribe(SAMPLE)


def test_a_lost_file_is_reported_even_if_the_job_could_do_without(tmp_path):
    folder = shutil.copytree(HERE / "version2", tmp_path / "model")
    (folder / "G.fst").unlink()
    with pytest.raises(InputError, match=r"lacks G\.fst"):
        Model.load(folder)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["final.mdl", "tree", "HCLG.fst", "final.mat", "lexicon.txt"])
def test_another_systems_file_is_refused(tmp_path, version, name):
    folder = shutil.copytree(HERE / f"version{version}", tmp_path / "model")
    other = (HERE / f"version{2 if version == 1 else 1}" / name).read_bytes()
    (folder / name).write_bytes(
        other[: other.index(b"\n", len(other) // 2) + 1] if name == "lexicon.txt" else other
    )
    with pytest.raises(InputError, match=rf"{name}.*damaged|damaged.*{name}"):
        Model.load(folder).transcribe(SAMPLE)


def test_a_stray_file_that_would_change_the_results_is_refused(tmp_path):
    folder = shutil.copytree(HERE / "version2", tmp_path / "model")
    shutil.copy(HERE / "version1/rescore.fst", folder)
    with pytest.raises(InputError, match=r"rescore\.fst: the model was stored without this file"):
        Model.load(folder)
