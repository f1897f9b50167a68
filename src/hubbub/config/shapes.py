"""What an option's type annotation accepts, in the terms of a YAML file."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, TypeAdapter

_NOUNS = {bool: "`true` or `false`", int: "whole number", float: "number", Path: "path", str: "text"}
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


@dataclass(frozen=True)
class ValueForm:
    """One member of a union: `kind` is a class or `Literal`, with its arguments and constraints."""

    kind: Any
    args: tuple[Any, ...]
    constraints: tuple[Any, ...]

    @property
    def is_group(self) -> bool:
        return dataclasses.is_dataclass(self.kind)

    @property
    def is_mapping(self) -> bool:
        return self.kind in (dict, Mapping)

    @property
    def is_list(self) -> bool:
        return self.kind is tuple

    @property
    def is_scalar(self) -> bool:
        return not (self.is_group or self.is_mapping or self.is_list or self.kind is NoneType)

    @property
    def is_open_list(self) -> bool:
        """A tuple of any length."""
        return self.is_list and self.args[-1] is Ellipsis

    def adapter(self) -> TypeAdapter[Any]:
        """Converts text to `kind` and checks the constraints."""
        return _adapter(self.kind, self.constraints)


@cache
def _adapter(kind: Any, constraints: tuple[Any, ...]) -> TypeAdapter[Any]:
    annotation: Any = Annotated[kind, *constraints] if constraints else kind
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False) if kind is float else None)


def forms(annotation: Any) -> list[ValueForm]:
    """The alternatives that `annotation` allows."""
    return list(_forms(annotation, ()))


def _forms(annotation: Any, constraints: tuple[Any, ...]) -> Iterator[ValueForm]:
    origin = get_origin(annotation)
    args = get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        yield from _forms(annotation.__value__, constraints)
    elif origin is Annotated:
        yield from _forms(args[0], constraints + args[1:])
    elif origin in (Union, UnionType):
        for alternative in args:
            yield from _forms(alternative, constraints)
    else:
        yield ValueForm(origin or annotation or NoneType, args, constraints)


@cache
def keys(group: type) -> dict[str, Any]:
    """The annotation of each key of an `@options` class."""
    hints = get_type_hints(group, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(group) if field.init}


def defaults(group: type) -> dict[str, Any]:
    """The default of each key that has one."""
    found = {}
    for field in dataclasses.fields(group):
        if field.default is not dataclasses.MISSING:
            found[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            found[field.name] = field.default_factory()
    return found


def as_yaml(value: object) -> str:
    """A scalar as it is written in YAML."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(annotation: Any) -> str:
    """The values that `annotation` allows, in words."""
    choices = [choice for form in forms(annotation) for choice in _choices(form)]
    return f"{', '.join(choices[:-1])} or {choices[-1]}" if len(choices) > 1 else choices[0]


def _choices(form: ValueForm) -> list[str]:
    if form.kind is NoneType:
        return []
    if form.kind is Literal:
        return [f"`{as_yaml(value)}`" for value in form.args]
    if form.is_group:
        return ["group of keys"]
    if form.is_mapping:
        return [f"mapping ({describe(form.args[0])}: {describe(form.args[1])})"]
    if form.is_open_list:
        return [f"list ({describe(form.args[0])})"]
    if form.is_list:
        return [f"[{', '.join(map(describe, form.args))}]"]
    bounds = [
        f"{sign} {getattr(constraint, name):.10g}"
        for constraint in form.constraints
        for name, sign in _BOUNDS.items()
        if getattr(constraint, name, None) is not None
    ]
    return [f"{_NOUNS.get(form.kind, 'value')} {' and '.join(bounds)}".strip()]
