"""Turn a tree of text into `@options` dataclasses, collecting every problem on the way.

The annotation decides how each value is read. Pydantic converts and checks the values one at a time, so
that a problem is reported once, at its own line, and not once for each member of each union above it.
"""

import dataclasses
import difflib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any, Literal

from pydantic import ValidationError

from hubbub.config import shapes, sweep
from hubbub.config.names import folded, name_problem
from hubbub.config.shapes import ValueForm
from hubbub.config.sweep import Key
from hubbub.config.tree import Node
from hubbub.system import System

MAX_NAMES = 2000

# Text and paths accept anything, so they are tried last.
_PRECEDENCE = {Literal: 0, int: 1, float: 2, bool: 3, Path: 5, str: 6}


@dataclass
class Validator:
    """A value is meaningful only if building it added nothing to `problems`."""

    problems: list[str]
    root: Path | None = None

    def build(self, node: Node, annotation: Any, key: Key, default: object = None) -> Any:
        forms = shapes.forms(annotation)
        value = node.value
        if value is None and any(form.kind is NoneType for form in forms):
            return None
        if isinstance(value, str | bool) and any(form.is_scalar for form in forms):
            return self._scalar(node, value, annotation, key)
        for form in forms:
            known = len(self.problems)
            built: object
            if form.is_group and isinstance(value, dict | None):
                built = self._group(node, value or {}, form.kind, key, default)
            elif form.is_mapping and isinstance(value, dict | None):
                built = self._mapping(value or {}, form, key)
            elif form.is_list and not isinstance(value, dict):
                built = self._list(node, form, key)
            else:
                continue
            if form.constraints and len(self.problems) == known:
                try:
                    form.adapter().validate_python(built)
                except ValidationError as error:
                    self._report(node, key, error.errors()[0]["msg"])
            return built
        return self._mismatch(node, annotation, key)

    def _scalar(self, node: Node, value: str | bool, annotation: Any, key: Key) -> object:
        text = shapes.as_yaml(value)
        forms = [form for form in shapes.forms(annotation) if form.is_scalar]
        keywords = {
            shapes.as_yaml(word): word for form in forms if form.kind is Literal for word in form.args
        }
        if text in keywords:
            return keywords[text]
        hint = _suggestion(text, keywords)
        takes_text = isinstance(value, str) and any(form.kind is str for form in forms)
        for form in sorted(forms, key=lambda form: _PRECEDENCE.get(form.kind, 4)):
            if form.kind is Literal:
                continue
            if form.kind in (str, Path) and isinstance(value, bool):
                hint = " YAML reads yes, no, on and off as true or false: put quotes round the word."
            elif form.kind is Path:
                if text.strip() and "\0" not in text:
                    path = _locate(text, self.root or node.folder)
                    if takes_text and not text.startswith((".", "/", "~")) and not os.path.lexists(path):
                        continue
                    # A slip in a keyword is likelier than a missing file with nearly that name.
                    if not hint or "." in text or "/" in text or os.path.lexists(path):
                        return path
            else:
                try:
                    converted = form.adapter().validate_python(text)
                    # Where text will do too, `007` and `no` must not turn into 7 and false.
                    if not takes_text or shapes.as_yaml(converted) == text:
                        return converted
                except ValidationError as error:
                    first = error.errors()[0]
                    if first["type"] == "float_parsing" and "," in text:
                        hint = " Write decimals with a point, and a list in [brackets]."
                    elif form.kind is str:
                        return self._report(node, key, first["msg"])
        return self._mismatch(node, annotation, key, hint)

    def _group(self, node: Node, given: dict[str, Node], group: Any, key: Key, default: Any) -> object:
        annotations = shapes.keys(group)
        # A group's default may differ from its class's, and giving one key must not reset the others.
        values = dict(vars(default)) if type(default) is group else shapes.defaults(group)
        if "preset" in given and "preset" in annotations:
            values |= group.PRESETS.get(
                given["preset"].value if isinstance(given["preset"].value, str) else "", {}
            )
        known = len(self.problems)
        meant = set()
        for name, child in given.items():
            if name in annotations:
                values[name] = self.build(child, annotations[name], (*key, name), values.get(name))
            else:
                meant.add(_nearest(name, annotations))
                self._report(child, (*key, name), "unknown key", _key_hint(name, group))
        for name, annotation in annotations.items():
            if name not in values and name not in meant:
                self._report(node, key, f"`{name}` is missing; it takes: {shapes.describe(annotation)}")
        if len(self.problems) > known:
            return None
        try:
            return group(**{name: values[name] for name in annotations})
        except ValueError as error:
            return self._report(node, key, str(error))

    def _mapping(self, given: dict[str, Node], form: ValueForm, key: Key) -> dict[Any, Any]:
        key_type, value_type = form.args
        if len(key) == 1 or value_type is System:
            return self._named(given, value_type, key)
        return {
            self.build(dataclasses.replace(child, value=name), key_type, key): self.build(
                child, value_type, (*key, name)
            )
            for name, child in given.items()
        }

    def _named(self, given: dict[str, Node], group: Any, key: Key) -> dict[str, Any]:
        """A top-level mapping, whose keys name folders and table rows: corpora, systems and the like."""
        built: dict[str, Any] = {}
        taken: dict[str, str] = {}
        for written, node in given.items():
            here = (*key, written)
            try:
                variants = sweep.expand(written, node, group) if group is System else [(written, node)]
            except ValueError as error:
                self._report(node, here, str(error))
                continue
            if len(built) + len(variants) > MAX_NAMES:
                self._report(node, key, f"there may be {MAX_NAMES:,} at most")
                break
            for name, variant in variants:
                if problem := name_problem(written) or name_problem(name):
                    self._report(node, here, problem)
                elif folded(name) in taken:
                    self._report(node, here, f"`{name}` and `{taken[folded(name)]}` would share a folder")
                taken[folded(name)] = name
                built[unicodedata.normalize("NFC", name)] = self.build(variant, group, here)
        return built

    def _list(self, node: Node, form: ValueForm, key: Key) -> object:
        """A single value stands for a list of one."""
        items = node.value if isinstance(node.value, tuple) else () if node.value is None else (node,)
        annotations = form.args[:1] * len(items) if form.is_open_list else form.args
        if len(annotations) != len(items):
            return self._report(node, key, f"expected a list of {len(annotations)}, found {len(items)}")
        return tuple(self.build(item, hint, key) for item, hint in zip(items, annotations, strict=True))

    def _mismatch(self, node: Node, annotation: Any, key: Key, hint: str = "") -> Any:
        kinds: dict[type, str] = {dict: "keys", tuple: "a list", NoneType: "nothing"}
        found = kinds.get(type(node.value)) or f"`{shapes.as_yaml(node.value)[:80]}`"
        return self._report(node, key, f"found {found}, but expected: {shapes.describe(annotation)}", hint)

    def _report(self, node: Node, key: Key, cause: str, hint: str = "") -> Any:
        where = f"{node.place}: {'.'.join(key)}" if key else node.place
        self.problems.append(f"{where}: {cause.rstrip('.')}.{hint}")


def _locate(text: str, folder: Path) -> Path:
    """An absolute path, the same from any working directory. A link keeps its own name and suffix."""
    path = folder / os.path.expanduser(text)  # noqa: PTH111  (Path.expanduser raises on `~draft.txt`.)
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _nearest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word[:80].lower(), list(choices), 1)), None)


def _suggestion(word: str, choices: Iterable[str]) -> str:
    nearest = _nearest(word, choices)
    return f" Did you mean `{nearest}`?" if nearest else ""


def _key_hint(name: str, group: type) -> str:
    homes = [".".join(key[:-1]) for key in _nested_keys(group) if key[-1] == name]
    if homes:
        return f" It belongs under `{'` or `'.join(homes)}`."
    return _suggestion(name, shapes.keys(group)) or f" The keys here are {', '.join(shapes.keys(group))}."


def _nested_keys(group: type) -> Iterator[Key]:
    for name, annotation in shapes.keys(group).items():
        yield (name,)
        for form in shapes.forms(annotation):
            if form.is_group:
                yield from ((name, *key) for key in _nested_keys(form.kind))
            elif form.is_mapping and dataclasses.is_dataclass(inner := form.args[1]):
                yield from ((name, "NAME", *key) for key in _nested_keys(inner))  # type: ignore[arg-type]
