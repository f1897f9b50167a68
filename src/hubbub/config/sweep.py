"""A list given for a system's scalar option becomes one system for each value."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hubbub.config import shapes
from hubbub.config.names import safe_name
from hubbub.config.tree import Node

MAX_SWEEP = 500

type Key = tuple[str, ...]


def expand(name: str, node: Node, annotation: Any) -> list[tuple[str, Node]]:
    """Every combination of the lists under `node`, with names such as `base_stage-tri_beam-10`."""
    axes = dict(_axes(node, annotation, ()))
    size = math.prod(map(len, axes.values()))
    if size > MAX_SWEEP:
        raise ValueError(f"its lists make {size:,} systems, and a sweep may have {MAX_SWEEP} at most")
    last_parts = Counter(key[-1] for key in axes)
    labelled = [
        _labels(key[-1] if last_parts[key[-1]] == 1 else ".".join(key), values)
        for key, values in axes.items()
    ]
    return [
        ("_".join((name, *labels)), _choose(node, dict(zip(axes, values, strict=True)), ()))
        for labels, values in zip(
            itertools.product(*labelled), itertools.product(*axes.values()), strict=True
        )
    ]


def _axes(node: Node, annotation: Any, key: Key) -> Iterator[tuple[Key, tuple[Node, ...]]]:
    forms = shapes.forms(annotation)
    if isinstance(node.value, dict):
        form = next((form for form in forms if form.is_group or form.is_mapping), None)
        for name, child in node.value.items():
            if form and (hint := form.args[1] if form.is_mapping else shapes.keys(form.kind).get(name)):
                yield from _axes(child, hint, (*key, name))
    elif isinstance(node.value, tuple) and node.value:
        form = next((form for form in forms if form.is_list), None)
        if form is None and any(form.is_scalar for form in forms):
            yield key, node.value
        elif form and form.is_open_list:
            for number, child in enumerate(node.value, 1):
                yield from _axes(child, form.args[0], (*key, str(number)))


def _labels(key: str, values: tuple[Node, ...]) -> list[str]:
    """Label each value by its text, or by its position where the texts would not tell them apart."""
    plain = [node.value for node in values if not isinstance(node.value, dict | tuple)]
    for value, count in Counter(plain).items():
        if count > 1:
            raise ValueError(f"`{key}` lists `{shapes.as_yaml(value)}` more than once")
    texts = [_text(node) for node in values]
    if not all(texts) or len({text.casefold() for text in texts}) < len(texts):
        texts = [f"no{number}" for number in range(1, len(values) + 1)]
    return [f"{safe_name(key)}-{text}" for text in texts]


def _text(node: Node) -> str:
    if isinstance(node.value, dict):
        return "-".join(f"{safe_name(key)}-{_text(child)}" for key, child in node.value.items())
    if isinstance(node.value, tuple):
        return ""
    text = "none" if node.value is None else Path(shapes.as_yaml(node.value)).name
    sign = "minus" if text.startswith("-") else ""
    return sign + safe_name("0" + text if text.startswith(".") else text.replace("-.", "-0."))


def _choose(node: Node, choice: Mapping[Key, Node], key: Key) -> Node:
    if key in choice:
        return choice[key]
    if isinstance(node.value, dict):
        return replace(node, value={k: _choose(child, choice, (*key, k)) for k, child in node.value.items()})
    if isinstance(node.value, tuple):
        items = enumerate(node.value, 1)
        return replace(node, value=tuple(_choose(child, choice, (*key, str(n))) for n, child in items))
    return node
