"""Subsets of utterances, by metadata."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from hubbub.corpus.metadata import column_name, tidy_value
from hubbub.corpus.settings import Range, Selection, Value
from hubbub.corpus.tables import parse_number
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError

BUILT_IN_COLUMNS = ("id", "speaker", "recording", "duration")
_MISSING = ("", "-", "?", "na", "n/a", "nan", "none", "null", "unknown")
_TRUTH = {True: ("true", "yes", "y", "1"), False: ("false", "no", "n", "0")}


def select(
    utterances: Sequence[Utterance],
    where: Selection,
    origins: Mapping[tuple[str, str], str] = MappingProxyType({}),
) -> list[Utterance]:
    """The utterances that meet every condition. Case is ignored; one that lacks the column never does.

    `origins` gives the file and line of a column's value, for messages.
    """
    chosen = list(utterances)
    for heading, wanted in where.items():
        column = column_name(heading)
        values = {_value(u, column) for u in utterances} - {""}
        if not values:
            known = sorted({*BUILT_IN_COLUMNS, *(name for u in utterances for name in u.metadata)})
            raise InputError(f"Cannot select by `{heading}`: the columns are {', '.join(known)}.")
        if isinstance(wanted, Range):
            _require_numbers(chosen, column, origins)
        accepted = {value for value in values if _meets(column, value, wanted)}
        chosen = [u for u in chosen if _value(u, column) in accepted]
        if not chosen:
            examples = ", ".join(sorted(values)[:12])
            raise InputError(f"Selecting by `{heading}` leaves no utterance. Its values include {examples}.")
    return chosen


def _value(utterance: Utterance, column: str) -> str:
    return (
        str(getattr(utterance, column)) if column in BUILT_IN_COLUMNS else utterance.metadata.get(column, "")
    )


def _require_numbers(
    utterances: Sequence[Utterance], column: str, origins: Mapping[tuple[str, str], str]
) -> None:
    for utterance in utterances:
        value = _value(utterance, column)
        if parse_number(value) is None and value.lower() not in _MISSING:
            place = f"{origins[column, value]}: " if (column, value) in origins else ""
            raise InputError(
                f"{place}the `{column}` of {utterance.id} (speaker {utterance.speaker}) is {value!r}, and a "
                "range needs a number. Write a bare number, or nothing if it is unknown."
            )


def _meets(column: str, value: str, wanted: Value | tuple[Value, ...] | Range) -> bool:
    match wanted:
        case tuple():
            return any(_meets(column, value, one) for one in wanted)
        case Range(min=low, max=high):
            number = parse_number(value)
            return number is not None and (low is None or number >= low) and (high is None or number <= high)
        case bool():  # YAML reads a bare yes or no as a truth value.
            return value.lower() in _TRUTH[wanted]
        case str():
            return value.casefold() == tidy_value(column, wanted).casefold()
        case _:
            return parse_number(value) == wanted
