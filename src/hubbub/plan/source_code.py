"""The code that a step runs. Snakemake sees no change in an imported module, nor in the pins."""

import ast
import contextlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hubbub.digests import digest_of, file_digest
from hubbub.environment import cache_folder, read_pins, workflow_folder
from hubbub.files import write_text

_SOURCE = Path(__file__).parents[2]
_SCHEDULING = ("hubbub.plan", "hubbub.runtime")
"""They decide when a step runs, and not what it computes."""


class SourceCode:
    def __init__(self, workflow: Path, source: Path = _SOURCE) -> None:
        """`workflow` is the folder of the Snakefile, and `source` the one that holds the package."""
        self._workflow = workflow
        self._source = source
        self._pins = sorted(pin for pins in read_pins(workflow / "envs" / "environment.yaml") for pin in pins)
        self._cache = cache_folder() / f"modules-{digest_of(str(source))[:12]}.json"
        self._modules: dict[Path, tuple[str, list[Path]]] = {}
        self._parsed: dict[str, list[str]] = {}
        """By the digest of a file: that of its code, and then the names that it imports."""
        self._used: dict[str, list[str]] = {}
        with contextlib.suppress(OSError, ValueError):
            self._parsed = json.loads(self._cache.read_bytes())

    def digest(self, rule: str) -> str:
        """Of a script, all that it imports and the pins. Comments, docstrings and layout do not count."""
        reached = [self._workflow / "scripts" / f"{rule}.py"]
        for path in reached:
            reached += (each for each in self._module(path)[1] if each not in reached)
        return digest_of([self._pins, sorted(self._module(path)[0] for path in reached)])

    def keep(self) -> None:
        """Parsing takes a second, so the results are kept for the next run."""
        if self._used.keys() - self._parsed.keys():
            with contextlib.suppress(OSError):
                write_text(self._cache, json.dumps(self._parsed | self._used))

    def _module(self, path: Path) -> tuple[str, list[Path]]:
        if path not in self._modules:
            content = file_digest(path)
            if path.suffix != ".py":
                return content, []
            code, *names = self._used[content] = self._parsed.get(content) or _parse(path)
            self._modules[path] = (
                code,
                list(dict.fromkeys(f for name in names for f in self._files(name, path))),
            )
        return self._modules[path]

    def _files(self, name: str, importer: Path) -> Iterator[Path]:
        """A module that imports by a computed name, or opens a file, depends on what lies beside it."""
        if name == "importlib.import_module":
            yield from sorted(importer.parent.glob("*.py"))
        elif name == "__file__":
            yield from (path for path in sorted(importer.parent.glob("[!.]*.*")) if path.suffix != ".py")
        elif name.startswith("hubbub.") and not name.startswith(_SCHEDULING):
            module = self._source.joinpath(*name.split("."))
            yield from filter(Path.is_file, (module.with_suffix(".py"), module / "__init__.py"))


@cache
def source_code() -> SourceCode:
    return SourceCode(workflow_folder())


@cache
def code_digest(rule: str) -> str:
    return source_code().digest(rule)


def _parse(path: Path) -> list[str]:
    tree = ast.parse(path.read_bytes())
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Name) and node.id == "__file__":
            names.append(node.id)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return [digest_of(ast.dump(tree)), *names]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
