"""JSON, with one object a line."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hubbub.transcript import Span, Transcript


def as_json(transcripts: Sequence[Transcript]) -> str:
    return "".join(json.dumps(_fields(each), ensure_ascii=False) + "\n" for each in transcripts)


def _fields(transcript: Transcript) -> dict[str, Any]:
    fields = {"path": "", "text": transcript.text, **vars(transcript)}
    for name, spans in {**transcript.tiers, "doubts": transcript.doubts}.items():
        fields[name] = _spans(spans)
    fields["utterances"] = [
        {"text": each.text, **vars(each), "words": _spans(each.words)} for each in transcript.utterances
    ]
    return fields | {"path": str(transcript.path), "verdicts": list(map(asdict, transcript.verdicts))}


def _spans(spans: Sequence[Span]) -> list[dict[str, Any]]:
    return [{key: value for key, value in span._asdict().items() if value is not None} for span in spans]
