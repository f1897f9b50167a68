"""Adding tiers to ELAN's XML. pympi would rewrite a user's file, and drop what it does not know of."""

import mimetypes
import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.praat import numbered_names

INCLUDED_IN, ASSOCIATION = "Included_In", "Symbolic_Association"
_CONSTRAINTS = {
    INCLUDED_IN: "Annotations with times of their own, inside the parent annotation",
    ASSOCIATION: "One annotation for each parent annotation",
}
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
"""The schema's, as far as the last kind of element that may be added."""
_SCHEMA = {
    "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation": (
        "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
    )
}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_URL_SYNTAX = re.compile("[%#?\\[\\]\\\\\0-\x1f\udc80-\udcff]")  # ELAN writes all else as it is, spaces too.
_LAST_ID = "lastUsedAnnotationId"


class Interval(NamedTuple):
    start: int
    """In milliseconds."""
    end: int
    label: str


class EafDocument:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._header = self._only("HEADER")
        self._slots = self._only("TIME_ORDER")
        ids = (each.get(key, "") for each in root.iter() for key in ("ANNOTATION_ID", "TIME_SLOT_ID"))
        numbers = (int(found[1]) for each in ids if (found := re.fullmatch(r"(?:a|ts)([0-9]{1,9})", each)))
        self._numbers = count(max(numbers, default=0) + 1)

    @classmethod
    def new(cls) -> "EafDocument":
        now = datetime.now(UTC).isoformat(timespec="seconds")
        root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
        SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        return cls(root)

    @classmethod
    def copy_of(cls, path: Path, folder: Path) -> "EafDocument":
        """Of a file that `read_eaf` accepts, with relative links that hold in `folder`."""
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
        document = cls(ElementTree.parse(path, parser).getroot())
        for link in document._header:
            for key in link.attrib.keys() & {"RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"}:
                link.set(key, f"{_relative_url(path.parent, folder)}/{link.attrib[key].removeprefix('./')}")
        return document

    def link(self, media: Path, folder: Path, offset: float = 0.0, replacing: str | None = None) -> None:
        """For a file in `folder`. `replacing` is the URL of a link to the same file, which may be stale."""
        links = self._header.findall("MEDIA_DESCRIPTOR")
        link = next((each for each in links if each.get("MEDIA_URL") == replacing), None)
        if link is None:
            kind = "audio/x-wav" if media.suffix.lower() == ".wav" else mimetypes.guess_file_type(media)[0]
            link = Element("MEDIA_DESCRIPTOR", MIME_TYPE=kind or "audio/*")
            if offset:
                link.set("TIME_ORIGIN", str(round(offset * 1000)))
            self._header.insert(len(links), link)
        link.set("MEDIA_URL", f"file://{_escaped(str(media.resolve()))}")
        link.set("RELATIVE_MEDIA_URL", f"{_relative_url(media.parent, folder)}/{_escaped(media.name)}")

    def tier(self, name: str) -> Element:
        """By the name that `read_eaf` gives it."""
        return next(tier for tier in self._root.findall("TIER") if tidy_name(tier.get("TIER_ID", "")) == name)

    def top_of(self, tier: Element) -> Element:
        """Itself, or the independent tier that it depends on."""
        tiers = {each.get("TIER_ID"): each for each in self._root.findall("TIER")}
        while (parent := tiers.pop(tier.get("PARENT_REF"), None)) is not None:
            tier = parent
        return tier

    def add_tier(
        self,
        name: str,
        kind: str,
        intervals: Iterable[Interval],
        parent: Element | None = None,
        participant: str = "",
    ) -> Element:
        """A name that is taken gains a number. The intervals must not overlap, nor leave the parent's."""
        tier = self._tier(name, self._type(kind, None if parent is None else INCLUDED_IN), parent)
        if participant:
            tier.set("PARTICIPANT", participant)
        for start, end, label in intervals:
            slots = {"TIME_SLOT_REF1": self._slot(start), "TIME_SLOT_REF2": self._slot(end)}
            self._annotate(tier, "ALIGNABLE_ANNOTATION", slots, label)
        return tier

    def add_associations(self, name: str, kind: str, labels: Iterable[str], parent: Element) -> None:
        """A tier with a label for each annotation of `parent`."""
        tier = self._tier(name, self._type(kind, ASSOCIATION), parent)
        for above, label in zip(parent.iter("ALIGNABLE_ANNOTATION"), labels, strict=True):
            self._annotate(tier, "REF_ANNOTATION", {"ANNOTATION_REF": above.attrib["ANNOTATION_ID"]}, label)

    def finished(self) -> str:
        """The file's text."""
        self._sort_slots()
        last = self._header.find(f"PROPERTY[@NAME='{_LAST_ID}']")
        last = SubElement(self._header, "PROPERTY", NAME=_LAST_ID) if last is None else last
        last.text = str(next(self._numbers))
        ElementTree.indent(self._root, "    ")
        text = _NOT_XML.sub("\ufffd", ElementTree.tostring(self._root, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'

    def _sort_slots(self) -> None:
        """ELAN places a slot that has no time after the one before it, so the two stay together."""
        times = {}
        time = 0
        for slot in self._slots:
            times[slot] = time = int(slot.get("TIME_VALUE", time))
        self._slots[:] = sorted(times, key=times.__getitem__)

    def _tier(self, name: str, kind: str, parent: Element | None) -> Element:
        taken = {tier.get("TIER_ID") for tier in self._root.findall("TIER")}
        name = next(free for free in numbered_names(name) if free not in taken)
        tier = Element("TIER", LINGUISTIC_TYPE_REF=kind, TIER_ID=name)
        if parent is not None:
            tier.set("PARENT_REF", parent.attrib["TIER_ID"])
            if participant := parent.get("PARTICIPANT"):
                tier.set("PARTICIPANT", participant)
        return self._insert(tier)

    def _type(self, name: str, constraint: str | None) -> str:
        """The id of a linguistic type with this constraint. A user's type serves only if it is the same."""
        wanted = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": str(constraint != ASSOCIATION).lower()}
        if constraint:
            wanted["CONSTRAINTS"] = constraint
            if self._root.find(f"CONSTRAINT[@STEREOTYPE='{constraint}']") is None:
                self._insert(
                    Element("CONSTRAINT", DESCRIPTION=_CONSTRAINTS[constraint], STEREOTYPE=constraint)
                )
        types = {
            each.get("LINGUISTIC_TYPE_ID"): each.attrib for each in self._root.findall("LINGUISTIC_TYPE")
        }
        for candidate in numbered_names(name):
            wanted["LINGUISTIC_TYPE_ID"] = candidate
            if candidate not in types:
                self._insert(Element("LINGUISTIC_TYPE", wanted))
            if types.get(candidate, wanted) == wanted:
                break
        return candidate

    def _slot(self, time: int) -> str:
        key = f"ts{next(self._numbers)}"
        SubElement(self._slots, "TIME_SLOT", TIME_SLOT_ID=key, TIME_VALUE=str(time))
        return key

    def _annotate(self, tier: Element, tag: str, links: dict[str, str], label: str) -> None:
        attributes = {"ANNOTATION_ID": f"a{next(self._numbers)}", **links}
        SubElement(
            SubElement(SubElement(tier, "ANNOTATION"), tag, attributes), "ANNOTATION_VALUE"
        ).text = label

    def _only(self, tag: str) -> Element:
        found = self._root.find(tag)
        return self._insert(Element(tag)) if found is None else found

    def _insert(self, element: Element) -> Element:
        earlier = _ORDER[: _ORDER.index(element.tag) + 1]
        place = max((n + 1 for n, child in enumerate(self._root) if child.tag in earlier), default=0)
        self._root.insert(place, element)
        return element


def _relative_url(target: Path, folder: Path) -> str:
    relative = _escaped(os.path.relpath(target.resolve(), folder.resolve()))
    return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"


def _escaped(path: str) -> str:
    return _URL_SYNTAX.sub(lambda found: quote(os.fsencode(found[0])), path)
