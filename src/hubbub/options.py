"""What every group of config options has in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, dataclass_transform

from annotated_types import Ge, Le

Count = Annotated[int, Ge(1)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Presets = Mapping[str, Mapping[str, object]]
"""A group's `PRESETS`: for each value of its key `preset`, the defaults that it changes."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
def options[T](cls: type[T]) -> type[T]:
    """Make `cls` a frozen dataclass whose fields are config keys.

    The docstring under a field is its entry in the config reference. Only `hubbub.config` imports
    pydantic, so a job that receives its options pays nothing for their validation.
    """
    cls.__pydantic_config__ = {  # type: ignore[attr-defined]
        "extra": "forbid",
        "allow_inf_nan": False,
        "use_attribute_docstrings": True,
    }
    return dataclass(frozen=True, kw_only=True)(cls)
