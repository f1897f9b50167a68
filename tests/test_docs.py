"""The docs' `sh` blocks run as they stand, and their `yaml` blocks have only keys that exist."""

import importlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hubbub.config.load import parse
from hubbub.errors import InputError

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# The tests are already in the environment, and must not start themselves.
RUN = f"""#!/bin/sh
[ $# = 0 ] && set -- hubbub demo --directory .
[ "$1" = pytest ] && exit
[ "$1" = hubbub ] && shift && set -- '{sys.executable}' -m hubbub.cli "$@"
exec "$@"
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_run(page, demo_run, tmp_path):
    checkout = shutil.copytree(demo_run, tmp_path / "checkout")
    for name in ("Snakefile", "config.yaml", "demo", "scripts", "workflow"):
        (checkout / name).symlink_to(ROOT / name)
    (checkout / "run").write_text(RUN)
    (checkout / "run").chmod(0o755)
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "".join(blocks(page, "sh"))],
        cwd=checkout,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "yaml")], ids=lambda page: page.name)
def test_the_configs_have_known_keys_and_values(page, tmp_path):
    problems = ""
    for block in map(yaml.safe_load, blocks(page, "yaml")):
        if block.keys() <= {"corpora", "systems", "conditions", "sounds", "studies", "shards"}:
            try:
                parse({"corpora": {"c": {"path": "c"}}} | block, tmp_path)
            except InputError as error:  # The examples' folders do not exist.
                problems += str(error)
    assert not re.search("unknown key|but expected", problems)


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                    page.name,
                    anchor,
                )


def test_the_figures_are_those_of_the_result_files(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    page = (ROOT / "docs/figures.md").read_text()
    assert importlib.import_module("figures").rendered(page) == page
    names = {path.stem for path in (ROOT / "benchmarks/results").iterdir()}
    assert names <= importlib.import_module("measurements").MEASUREMENTS.keys()
    assert all(f"`{name}`" in page for name in names)
