import re

import jsonschema
import pytest
import yaml

from hubbub.config import reference
from hubbub.config.load import parse
from hubbub.environment import workflow_folder

ROOT = workflow_folder()


def test_the_schema_and_the_reference_are_current():
    files = reference.generated_files(ROOT)
    stale = [path.name for path, content in files.items() if path.read_text(encoding="utf-8") != content]
    assert not stale, "regenerate them: ./run python -m hubbub.config.reference"


def test_every_key_has_a_meaning_in_the_reference():
    page = reference.generated_files(ROOT)[ROOT / "docs" / "config.md"]
    assert "| `lexicon` |" in page
    assert re.findall(r"^\| (`\w+`).*\|  (?:See .* )?\|$", page, re.MULTILINE) == []


def test_the_schema_and_the_loader_accept_the_shipped_and_documented_configs(tmp_path):
    texts = [path.read_text() for path in (ROOT / "config.yaml", *ROOT.glob("examples/*.yaml"))]
    texts += re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "config.md").read_text(), re.DOTALL)
    schema = reference.schema()
    for text in texts:
        config = {"corpora": {"c": {"path": "x"}}, **yaml.safe_load(text), "root": "."}
        jsonschema.validate(config, schema)
        assert parse(config, ROOT).corpora.keys() == config["corpora"].keys()


def test_the_schema_refuses_a_misspelt_key():
    with pytest.raises(jsonschema.ValidationError, match="lexcon"):
        jsonschema.validate({"corpora": {"c": {"lexcon": "x"}}}, reference.schema())
