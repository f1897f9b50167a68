import shutil
from pathlib import Path

import pytest

from hubbub.cli.__main__ import main
from hubbub.cli.init import render
from hubbub.config.load import load
from hubbub.environment import workflow_folder


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_init_writes_a_config_that_check_accepts(tmp_path, capsys):
    shutil.copytree(workflow_folder() / "demo" / "corpus", "má řeč")
    assert main(["init", "má řeč"]) == 0
    assert load("config.yaml").corpora["má-řeč"].path == tmp_path / "má řeč"
    assert list(load("config.yaml").systems) == ["default", "best"]
    assert main(["check", "--cores", "1"]) == 0
    assert "Ready" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.yaml", "má řeč"]


def test_init_never_overwrites(capsys):
    Path("config.yaml").write_text("mine")
    assert main(["init", "."]) == 1
    assert Path("config.yaml").read_text() == "mine" and "exists already" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["graphemes", "~", "a: b #c", "it's [1], {2}", "x\ny", "no"])
def test_any_file_name_survives_the_written_config(tmp_path, name):
    Path("config.yaml").write_text(render("no", {"path": tmp_path, "lexicon": tmp_path / name}, tmp_path))
    corpus = load("config.yaml").corpora["no"]
    assert (corpus.path, corpus.lexicon) == (tmp_path, tmp_path / name)


def test_check_reports_the_problems_of_all_corpora(capsys):
    Path("config.yaml").write_text("corpora: {a: {path: first-gone}, b: {path: second-gone}}")
    assert main(["check"]) == 1
    error = capsys.readouterr().err
    assert "first-gone" in error and "second-gone" in error


def test_a_missing_config_points_to_init(capsys):
    assert main(["check"]) == 1
    assert "hubbub init" in capsys.readouterr().err
