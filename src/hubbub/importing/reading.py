"""Reading the files of a Kaldi recipe."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hubbub.errors import InputError
from hubbub.kaldi.binaries import run
from hubbub.kaldi.fst import Fst, decode_fst
from hubbub.text.files import read_lines


def through(path: Path, expected: str, *command: str) -> bytes:
    """What one of Kaldi's programs makes of a file, in whichever of its forms. It never sees the name."""
    try:
        return run(*command, "-", "-", stdin=path.read_bytes())
    except RuntimeError:
        raise InputError(f"{path}: Kaldi cannot read this as {expected}.") from None


def read_symbols(path: Path) -> dict[int, str]:
    symbols = {}
    for number, line in read_lines(path):
        if not (found := re.fullmatch(r"(.+?)[ \t]+([0-9]{1,9})", line)):
            raise InputError(f"{path}:{number}: expected a symbol and its number.")
        symbols[int(found[2])] = found[1]
    return symbols


def read_integers(path: Path) -> Iterator[tuple[int, list[int]]]:
    """Each line's number, and the numbers on it."""
    for number, line in read_lines(path):
        if not re.fullmatch(r"[0-9]{1,9}(\s+[0-9]{1,9})*", line):
            raise InputError(f"{path}:{number}: expected only numbers.")
        yield number, list(map(int, line.split()))


def read_listed(path: Path, symbols: Mapping[int, str]) -> list[int]:
    """A list of phones or words."""
    listed = [number for _, numbers in read_integers(path) for number in numbers]
    if not listed or not symbols.keys() >= set(listed):
        raise InputError(f"{path}: it is empty, or has a number that its symbol table lacks.")
    return listed


def read_any_fst(path: Path) -> Fst:
    try:
        return decode_fst(path.read_bytes())
    except RuntimeError:
        raise InputError(f"{path}: OpenFst cannot read this as a graph with tropical weights.") from None


def read_options[T](path: Path, kind: type[T], others: Mapping[str, object]) -> T:
    """From words such as `--num-ceps=13`. A file that is absent has none.

    Each option is a field of `kind`, or one of the `others` with the value given there. None allows any.
    """
    known = {key.name for key in fields(kind)}  # type: ignore[arg-type]
    values: dict[str, Any] = {}
    for number, line in read_lines(path) if path.exists() else ():
        for word in line.partition("#")[0].split():
            flag, _, value = word.partition("=")
            name = flag.removeprefix("--").replace("-", "_").lower()
            value = value or "true"
            try:
                if name in known:
                    values[name] = getattr(TypeAdapter(kind).validate_python({name: value}), name)
                elif name not in others:
                    raise InputError(f"{path}:{number}: hubbub has nothing like {word}.")
                elif (needed := others[name]) is not None and _as_type_of(needed, value) != needed:
                    raise InputError(
                        f"{path}:{number}: hubbub needs {flag}={str(needed).lower()}, and this is {value}."
                    )
            except ValidationError as error:
                raise InputError(f"{path}:{number}: {word}: {error.errors()[0]['msg']}.") from None
    return kind(**values)


def _as_type_of(example: object, text: str) -> object:
    return TypeAdapter(type(example)).validate_python(text)
