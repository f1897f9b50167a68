"""JSON, with one object a line."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hubbub.transcript import Transcript


def as_json(transcripts: Sequence[Transcript]) -> str:
    return "".join(json.dumps(_fields(each), ensure_ascii=False) + "\n" for each in transcripts)


def _fields(transcript: Transcript) -> dict[str, Any]:
    fields = {"path": "", "text": transcript.text, **vars(transcript)}
    for name, spans in {**transcript.tiers, "doubts": transcript.doubts}.items():
        fields[name] = [
            {k: value for k, value in span._asdict().items() if value is not None} for span in spans
        ]
    return fields | {"path": str(transcript.path), "verdicts": list(map(asdict, transcript.verdicts))}
