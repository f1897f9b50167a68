"""What transcribers write beside the words: speakers' labels, remarks, time stamps and CHAT's codes."""

import re

from hubbub.text.settings import TextSettings

# "Note: …" may have been read aloud, so a label must look like one, or stand among other labels.
_ROLE = re.compile(
    r"(?i:speaker|spk|interviewer|interviewee|participant|respondent)[ _-]?\w{0,3}"
    r"|[A-Z]{1,3}\d{1,3}|\*\w{1,7}"
)
_LABEL = re.compile(r"^[ \t]*(?:>>\s*)?(\*?[^\W\d_][\w.'-]*(?: [\w.'-]+){0,2}):(?=\s)", re.MULTILINE)
_TIME_STAMP = re.compile(r"[\[(]\d{1,2}:\d\d:\d\d(?:[.,]\d+)?[\])]")
_SOUNDS = {
    **{"cough": "cough", "clears throat": "cough", "clears (?:his|her|their) throat": "cough"},
    **{"laugh": "laugh", "laughter": "laugh", "chuckl": "laugh", "giggl": "laugh"},
    **{"sigh": "breath", "breath": "breath", "inhal": "breath", "exhal": "breath", "sniff": "breath"},
    **{"pause": "pause", "silence": "pause", "inaudible": "inaudible", "unintelligible": "unintelligible"},
    **dict.fromkeys(("applause", "crosstalk", "music", "noise", "sneez"), "noise"),
}
_REMARK = re.compile(
    r"\(+\s*(?:(?:all|both|he|she|they|long|short|loud|background|audience)\s+)?"
    rf"(?:{'|'.join(f'({sound})' for sound in _SOUNDS)})(?:e?s?|ing)\s*\)+",
    re.IGNORECASE,
)

_CODE = r"\[(?:/{1,3}|/[-?]|[!*<>]|[<>]\d|!!|(?:[:=%*+^-]|::|=[!?]|x) [^\[\]]*)\]"
_IS_CHAT = re.compile(rf"{_CODE}|(?<!\S)&[=+-]\w|> \[\?\]|^\*\w+:\t", re.MULTILINE)
_CHAT = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[%@].*(?:\n\t.*)*|\x15[^\x15]*\x15", ""),  # dependent tiers, headers and times
        (rf"{_CODE}|\[\?\]", " "),
        (r"(?<!\S)(?:\+\S+|0[^\W\d]\S*)|@[a-z]\S*", ""),  # terminators, omitted words and special forms
        (r"[<>]", " "),  # These only show which words a code is about.
        (r"(?<!\S)&=(\w+)\S*", r"[\1]"),
        (r"(?<!\S)&[-+~]?(?=\w)", ""),  # Fillers and fragments were said.
        (r"\(\d*:?\d*\.[\d.]*\)|(?<=\w)\(\w+\)|\(\w+\)(?=\w)", ""),  # pauses, and sounds that were not said
        (r"\b(?:xxx|yyy|www)\b", "[unintelligible]"),
    )
]


def strip_markup(transcript: str, text: TextSettings) -> str:
    """The words that were said. A remark about a sound becomes an event tag."""
    if text.punctuation == "keep" or not re.search(r"[:(\[&]", transcript):
        return transcript
    is_chat = _IS_CHAT.search(transcript)
    transcript = _without_labels(_TIME_STAMP.sub("", transcript), ":" in text.letters)
    for pattern, replacement in _CHAT if is_chat else ():
        transcript = pattern.sub(replacement, transcript)
    return _REMARK.sub(lambda remark: f"[{[*_SOUNDS.values()][(remark.lastindex or 1) - 1]}]", transcript)


def _without_labels(transcript: str, colon_is_letter: bool) -> str:
    names = [name for name in _LABEL.findall(transcript) if name.istitle() or name.isupper()]
    lines = sum(bool(line.strip()) for line in transcript.splitlines())
    is_dialogue = len(names) > max(lines / 2, 1)

    def is_label(name: str) -> bool:
        stands_out = name.isupper() and not transcript.isupper()
        is_name = name in names and (stands_out or is_dialogue or names.count(name) > 1)
        return bool(_ROLE.fullmatch(name)) or (is_name and not colon_is_letter)

    return _LABEL.sub(lambda label: "" if is_label(label[1]) else label[0], transcript)
