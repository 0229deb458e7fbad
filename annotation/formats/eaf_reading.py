"""Read ELAN's EAF. Annotations without times of their own share their parent's evenly."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import pairwise
from xml.parsers import expat

from annotation.formats.tracks import Document, Track, damage, enclose, excerpt, seconds

POINT_TYPE = "point in time"  # EAF has no points, so we write them 1 ms long under this type.
SPAN_PROPERTY = "earpanel.span"
_MILLISECONDS = {"milliseconds": 1.0, "PAL-frames": 40.0, "NTSC-frames": 1001 / 30}


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    members: list["_Element"] = field(default_factory=list)
    span: tuple[float, float] = (0, 0)

    def __getitem__(self, name: str) -> str:
        if name not in self.attributes:
            raise damage(self.line, f"{self.tag} has no {name}.")
        return self.attributes[name]


class _Parser:
    """Collects the elements by tag, with a tier's annotations as its members."""

    def __init__(self, data: bytes) -> None:
        self.found: dict[str, list[_Element]] = defaultdict(list)
        self.open: list[_Element] = []
        self.expat = expat.ParserCreate()
        self.expat.buffer_text = True
        self.expat.StartElementHandler = self._start
        self.expat.EndElementHandler = lambda tag: self.open.pop()
        self.expat.CharacterDataHandler = self._text
        self.expat.EntityDeclHandler = self._entity
        try:
            self.expat.Parse(data, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise damage(error.lineno, f"the XML is damaged or cut off ({cause}).") from None
        except (LookupError, ValueError):
            raise damage(1, "the declared encoding is unknown. Save it as UTF-8.") from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = _Element(tag, attributes, self.expat.CurrentLineNumber)
        if not self.open and tag != "ANNOTATION_DOCUMENT":
            raise damage(element.line, f"this is not an ELAN file: it holds {excerpt(tag)}.")
        if tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            if len(self.open) < 2 or self.open[-2].tag != "TIER":
                raise damage(element.line, "this annotation lies outside a tier.")
            self.open[-2].members.append(element)
        self.found[tag].append(element)
        self.open.append(element)

    def _text(self, text: str) -> None:
        if self.open[-1].tag == "ANNOTATION_VALUE":
            self.open[-2].text.append(text)
        elif self.open[-1].tag == "PROPERTY":
            self.open[-1].text.append(text)

    def _entity(self, *_: object) -> None:
        raise damage(self.expat.CurrentLineNumber, "ELAN files do not declare XML entities.")


def read(data: bytes) -> Document:
    found = _Parser(data).found
    slots = _slots(found)
    placed: dict[str, list[_Element]] = defaultdict(list)
    ordered = _parents_first(found["TIER"])
    for tier in ordered:
        _interpolate_chains(tier, slots)
    times = _interpolate_rest(slots)
    for tier in ordered:
        _place(tier, times, placed)
    tracks = []
    for tier in found["TIER"]:
        is_point = tier.attributes.get("LINGUISTIC_TYPE_REF", "").startswith(POINT_TYPE)
        track = Track(tier["TIER_ID"], "point" if is_point else "interval")
        for member in tier.members:
            start, end = member.span
            track.add(start / 1000, (start if is_point else end) / 1000, "".join(member.text))
        tracks.append(track)
    return enclose(tracks, *_declared_span(found["PROPERTY"]))


def _declared_span(properties: list[_Element]) -> list[float]:
    for element in properties:
        if element.attributes.get("NAME") == SPAN_PROPERTY:
            times = [
                t for word in "".join(element.text).split() if (t := seconds(word)) is not None
            ]
            if len(times) == 2 and times[0] <= times[1]:
                return times
    return []


def _slots(found: dict[str, list[_Element]]) -> dict[str, float | None]:
    unit = 1.0
    for header in found["HEADER"]:
        name = header.attributes.get("TIME_UNITS", "milliseconds")
        if name not in _MILLISECONDS:
            raise damage(header.line, f"the time unit {excerpt(name)} is unknown.")
        unit = _MILLISECONDS[name]
    slots: dict[str, float | None] = {}
    for slot in found["TIME_SLOT"]:
        word = slot.attributes.get("TIME_VALUE")
        value = None if word is None else seconds(word)
        if word is not None and value is None:
            raise damage(slot.line, f"{excerpt(word)} is not a time.")
        if slot["TIME_SLOT_ID"] in slots:
            raise damage(slot.line, f"two time slots are named {excerpt(slot['TIME_SLOT_ID'])}.")
        slots[slot["TIME_SLOT_ID"]] = None if value is None else value * unit
    return slots


def _parents_first(tiers: list[_Element]) -> list[_Element]:
    names = {tier["TIER_ID"] for tier in tiers}
    children: dict[str | None, list[_Element]] = defaultdict(list)
    ordered: list[_Element] = []
    for tier in tiers:
        parent = tier.attributes.get("PARENT_REF")
        (children[parent] if parent in names else ordered).append(tier)
    for tier in ordered:
        ordered.extend(children.pop(tier["TIER_ID"], []))
    for orphans in children.values():
        raise damage(orphans[0].line, "this tier's parents form a circle.")
    return ordered


def _ends(member: _Element, slots: Container[str]) -> tuple[str, str]:
    names = member["TIME_SLOT_REF1"], member["TIME_SLOT_REF2"]
    for name in names:
        if name not in slots:
            raise damage(member.line, f"the time slot {excerpt(name)} does not exist.")
    return names


def _interpolate_chains(tier: _Element, slots: dict[str, float | None]) -> None:
    """Give times to the slots between annotations that subdivide a stretch of known length."""
    aligned = (member for member in tier.members if member.tag == "ALIGNABLE_ANNOTATION")
    following = dict(_ends(member, slots) for member in aligned)
    for first in [name for name in following if slots[name] is not None]:
        chain = [first, following.pop(first)]
        while slots[chain[-1]] is None and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        start, end = slots[first], slots[chain[-1]]
        if start is not None and end is not None:
            for step, name in enumerate(chain[1:-1], 1):
                slots[name] = start + (end - start) * step / (len(chain) - 1)


def _interpolate_rest(slots: dict[str, float | None]) -> dict[str, float]:
    """Slots are listed in order of time, which places any that are still without one."""
    names = list(slots)
    known = [(i, time) for i, time in enumerate(slots.values()) if time is not None]
    times = {names[position]: time for position, time in known}
    edges = [(-1, 0.0), *known, (len(names), max(times.values(), default=0.0))]
    for (left, start), (right, end) in pairwise(edges):
        for position in range(left + 1, right):
            times[names[position]] = start + (end - start) * (position - left) / (right - left)
    return times


def _place(tier: _Element, times: dict[str, float], placed: dict[str, list[_Element]]) -> None:
    """Some tools repeat an id, which does harm only if another annotation refers to it."""

    def record(member: _Element, start: float, end: float) -> None:
        if end < start:
            raise damage(member.line, f"it ends at {end:g} ms, before it starts at {start:g} ms.")
        member.span = start, end
        placed[member["ANNOTATION_ID"]].append(member)

    families = defaultdict(list)
    for member in tier.members:
        if member.tag == "REF_ANNOTATION":
            families[member["ANNOTATION_REF"]].append(member)
        else:
            record(member, *(times[name] for name in _ends(member, times)))
    for parent, members in families.items():
        if len(placed[parent]) != 1:
            cause = "is the id of several annotations" if placed[parent] else "does not exist"
            raise damage(members[0].line, f"its parent, {excerpt(parent)}, {cause}.")
        start, end = placed[parent][0].span
        cuts = [start + (end - start) * step / len(members) for step in range(len(members))]
        for member, span in zip(_in_sequence(members), pairwise([*cuts, end]), strict=True):
            record(member, *span)


def _in_sequence(members: list[_Element]) -> list[_Element]:
    """Siblings by their PREVIOUS_ANNOTATION links, or as listed if those form no single chain."""
    after = {member.attributes.get("PREVIOUS_ANNOTATION"): member for member in members}
    chain: list[_Element] = []
    while member := after.pop(chain[-1]["ANNOTATION_ID"] if chain else None, None):
        chain.append(member)
    return chain if len(chain) == len(members) else members
