import shutil

import pytest

from hubbub.environment import workflow_folder
from hubbub.plan.build import KINDS
from hubbub.plan.source_code import SourceCode


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("src", "scripts", "envs"):
        shutil.copytree(workflow_folder() / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture
def rerun_by(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(checkout / "cache"))

    def digests():
        code = SourceCode(checkout, checkout / "src")
        found = {rule: code.digest(rule) for rule in KINDS}
        code.keep()
        return found

    def rerun_by(name, old, new):
        before, text = digests(), (checkout / name).read_text()
        assert old in text
        (checkout / name).write_text(text.replace(old, new, 1))
        after = digests()
        (checkout / name).write_text(text)
        return {rule for rule in KINDS if before[rule] != after[rule]}

    return rerun_by


def test_every_kind_of_step_has_a_script_and_no_script_lacks_one():
    assert {path.stem for path in (workflow_folder() / "scripts").glob("*.py")} == KINDS.keys()


def test_comments_docstrings_and_layout_rerun_nothing(rerun_by):
    assert not rerun_by("src/hubbub/corpus/utterance.py", '"""', '# A comment.\n\n"""Other words. ')


def test_code_reruns_the_steps_that_import_it(rerun_by):
    assert "graph" in (graphs := rerun_by("src/hubbub/fillers/graphs.py", "+ math.log", "- math.log"))
    assert "language" in rerun_by("src/hubbub/search/graphs.py", "TIE_BREAK = ", "TIE_BREAK = 2 * ")
    assert not graphs & {"check", "extract", "train"}
    assert rerun_by("src/hubbub/corpus/formats/sphinx.py", "import re", "import re, os") == {
        "check",
        "tables",
    }
    assert rerun_by("src/hubbub/report/page/style.css", "{", "{ color: red;") == {"tables"}


def test_a_new_pin_reruns_everything(rerun_by):
    assert rerun_by("envs/environment.yaml", "numba=", "numba=1") == KINDS.keys()
