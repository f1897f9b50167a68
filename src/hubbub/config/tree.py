"""A config as a tree of text that remembers where each part was written.

YAML's own guesses at types are not used: `no` is a language, `007` a speaker and `1e-8` a number, and only
the option can tell.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from hubbub.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # Counted after aliases are expanded, which can multiply a small file.
MAX_DEPTH = 20

_MERGE = "tag:yaml.org,2002:merge"
_NULL = "tag:yaml.org,2002:null"
_ODD_INDENT = re.compile(r" *([^\S \n])\s*[^\s#]")


@dataclass(frozen=True)
class Node:
    """One value. `folder` is where a relative path in it starts."""

    value: "str | bool | tuple[Node, ...] | dict[str, Node] | None"
    source: str
    line: int | None
    folder: Path

    @property
    def place(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"


def read_file(path: Path, problems: list[str]) -> Node:
    """Read a YAML file, adding repeated keys to `problems`."""
    text = _text(path)
    try:
        document = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(path, error)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: remove the control character.") from None
    except RecursionError:
        raise InputError(f"{path}: values nest more than {MAX_DEPTH} deep.") from None
    folder = path.absolute().parent
    if document is None:
        return Node({}, str(path), 1, folder)
    return _YamlConverter(str(path), folder, problems).convert(document, document.start_mark.line + 1, 0)


def from_python(value: object, source: str, folder: Path) -> Node:
    """The tree of values that something else has parsed already."""
    if isinstance(value, Mapping):
        entries = {str(key): from_python(item, source, folder) for key, item in value.items()}
        return Node(entries, source, None, folder)
    if isinstance(value, list | tuple):
        return Node(tuple(from_python(item, source, folder) for item in value), source, None, folder)
    return Node(value if value is None or isinstance(value, bool) else str(value), source, None, folder)


def merge(lower: Node, upper: Node) -> Node:
    """Lay `upper` over `lower`, key by key, as Snakemake does with several configs."""
    if not (isinstance(lower.value, dict) and isinstance(upper.value, dict)):
        return upper
    entries = dict(lower.value)
    for key, node in upper.value.items():
        entries[key] = merge(entries[key], node) if key in entries else node
    return replace(lower, value=entries)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the config: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: a config may hold {MAX_BYTES:,} bytes at most.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save the config as UTF-8.") from None
    for number, content in enumerate(text.split("\n"), 1):
        if odd := _ODD_INDENT.match(content):
            name = unicodedata.name(odd[1], "tab").lower()
            raise InputError(f"{path}, line {number}: indented with a {name}. YAML needs plain spaces.")
    return text


def _syntax_problem(path: Path, error: yaml.MarkedYAMLError) -> str:
    place = f"{path}, line {error.problem_mark.line + 1}" if error.problem_mark else str(path)
    if "'\\t'" in (error.problem or ""):
        return f"{place}: YAML does not allow a tab here. Use spaces."
    context = f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
    return (
        f"{place}: not valid YAML: {error.problem}{context}. "
        "Check the indentation, and put single quotes round text that holds any of : # [ ] { } * & \\."
    )


@dataclass
class _YamlConverter:
    source: str
    folder: Path
    problems: list[str]
    values: int = 0

    def convert(self, node: yaml.Node, line: int, depth: int) -> Node:
        """`line` is that of the value's key, where a reader looks for it."""
        self._count(line, depth)
        if isinstance(node, yaml.MappingNode):
            entries = {key: self.convert(item, at, depth + 1) for key, item, at in self._entries(node, depth)}
            return Node(entries, self.source, line, self.folder)
        if isinstance(node, yaml.SequenceNode):
            items = tuple(self.convert(item, item.start_mark.line + 1, depth + 1) for item in node.value)
            return Node(items, self.source, line, self.folder)
        return Node(None if node.tag == _NULL else node.value, self.source, line, self.folder)

    def _entries(self, node: yaml.Node, depth: int) -> Iterator[tuple[str, yaml.Node, int]]:
        """A mapping's keys, values and lines: first those that `<<` brings in, so that its own win."""
        self._count(node.start_mark.line + 1, depth)
        for key, value in node.value:
            if key.tag == _MERGE:
                for parent in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(parent, yaml.MappingNode):
                        raise self._refuse(key.start_mark.line + 1, "`<<` takes the alias of a mapping")
                    yield from self._entries(parent, depth + 1)
        lines: dict[str, int] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self._refuse(line, "a key must be plain text. Put quotes round it")
            if key.value in lines:
                self.problems.append(
                    f"{self.source}, line {line}: `{key.value}` was already given on line {lines[key.value]}."
                )
            elif key.tag != _MERGE:
                lines[key.value] = line
                yield key.value, value, line

    def _count(self, line: int, depth: int) -> None:
        self.values += 1
        if depth > MAX_DEPTH:
            raise self._refuse(line, f"values nest more than {MAX_DEPTH} deep")
        if self.values > MAX_VALUES:
            raise self._refuse(line, f"a config may hold {MAX_VALUES:,} values at most")

    def _refuse(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.source}, line {line}: {cause}.")
