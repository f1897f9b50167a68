"""Write the JSON schema and the reference tables from the dataclasses.

./run python -m hubbub.config.reference
"""

import dataclasses
import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any, Literal

from pydantic import TypeAdapter

from hubbub.config import shapes
from hubbub.config.model import Config, Study
from hubbub.config.shapes import ValueForm
from hubbub.environment import workflow_folder
from hubbub.system import System

MARKER = "<!-- Generated below this line by: ./run python -m hubbub.config.reference -->"

type Schema = dict[str, Any]


def generated_files(root: Path) -> dict[Path, str]:
    """What the generated files under `root` should hold."""
    page = root / "docs" / "config.md"
    seen: dict[type, str] = {}
    manual = page.read_text(encoding="utf-8").partition(MARKER)[0]
    return {
        root / "workflow" / "config.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
        page: "\n\n".join([manual + MARKER, *_sections(Config, "", seen), *_sections(Study, "STUDY", seen)])
        + "\n",
    }


def schema() -> Schema:
    """A schema for editors. It allows what the loader does: sweeps, and one value for a list."""
    return {"$schema": "http://json-schema.org/draft-07/schema#", **_group_schema(Config, swept=False)}


def _group_schema(group: type, swept: bool) -> Schema:
    described = _descriptions(group)
    defaults = shapes.defaults(group)
    return {
        "type": ["object", "null"],
        "additionalProperties": False,
        "required": [name for name in described if name not in defaults],
        "properties": {
            name: {"description": described[name], **_value_schema(annotation, swept or group is System)}
            for name, annotation in shapes.keys(group).items()
        },
    }


def _value_schema(annotation: Any, swept: bool) -> Schema:
    forms = shapes.forms(annotation)
    choices = [choice for form in forms for choice in _form_schemas(form, swept)]
    if swept and any(form.is_scalar for form in forms) and not any(form.is_list for form in forms):
        choices.append({"type": "array", "minItems": 1, "items": _value_schema(annotation, swept=False)})
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _form_schemas(form: ValueForm, swept: bool) -> list[Schema]:
    if form.is_group:
        return [_group_schema(form.kind, swept)]
    if form.is_mapping:
        return [{"type": ["object", "null"], "additionalProperties": _value_schema(form.args[1], swept)}]
    if form.is_open_list:
        item = _value_schema(form.args[0], swept=False)
        return [{"type": "array", "items": item}, item]
    if form.is_list:
        return [{"type": "array", "items": [_value_schema(item, swept=False) for item in form.args]}]
    if form.kind is Literal:
        return [{"enum": list(form.args)}]
    if form.kind in (str, Path):
        return [{"type": ["string", "number", "boolean"]}]  # An editor's YAML reads `no` and `2019` so.
    return [{"type": "null"} if form.kind is NoneType else form.adapter().json_schema()]


def _descriptions(group: type) -> dict[str, str]:
    """The docstring under each key. Pydantic does not look for them in base classes."""
    found: dict[str, str] = {}
    for owner in filter(dataclasses.is_dataclass, reversed(group.__mro__)):
        for name, key in TypeAdapter(owner).json_schema()["properties"].items():
            if "description" in key or name not in found:
                found[name] = " ".join(key.get("description", "").split())
    return found


def _sections(group: type, path: str, seen: dict[type, str]) -> Iterator[str]:
    """A table for `group`, then one for each group under it that has none yet."""
    seen[group] = path
    described = _descriptions(group)
    defaults = shapes.defaults(group)
    rows = ["| key | takes | default | meaning |", "| --- | --- | --- | --- |"]
    below: list[str] = []
    for name, annotation in shapes.keys(group).items():
        meaning = described[name]
        for inner, inner_path in _groups(annotation, f"{path}.{name}".lstrip(".")):
            if inner not in seen:
                below.extend(_sections(inner, inner_path, seen))
            meaning += f" See [`{seen[inner]}`](#{seen[inner].replace('.', '').lower()})."
        default = _written(defaults[name]) if name in defaults else None
        shown = "required" if default is None else f"`{default}`" if default else ""
        cells = (f"`{name}`", shapes.describe(annotation), shown, meaning)
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    yield f"### `{path}`" if path else "### Top level"
    yield inspect.getdoc(group) or ""
    yield "\n".join(rows)
    yield from below


def _groups(annotation: Any, path: str) -> Iterator[tuple[type, str]]:
    for form in shapes.forms(annotation):
        if form.is_group:
            yield form.kind, path
        elif form.is_mapping:
            yield from _groups(form.args[1], f"{path}.NAME")
        elif form.is_open_list:
            yield from _groups(form.args[0], path)


def _written(value: object) -> str:
    """A default as YAML, or nothing where it is empty or its own table gives it."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_written, value))}]" if value else ""
    if dataclasses.is_dataclass(value):
        usual = shapes.defaults(type(value))
        value = {name: item for name, item in vars(value).items() if item != usual.get(name)}
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k}: {_written(item)}" for k, item in value.items()) + "}" if value else ""
    if isinstance(value, str) and not set(value).isdisjoint("[]{},:#"):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else shapes.as_yaml(value)


if __name__ == "__main__":
    for target, content in generated_files(workflow_folder()).items():
        target.write_text(content, encoding="utf-8")
