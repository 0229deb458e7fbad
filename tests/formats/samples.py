"""Annotations and files that the format tests share."""

from annotation.tiers import Annotation, Item, Tier

CORRECTED = Annotation(
    0.0,
    1.5,
    (
        Tier(
            "words",
            items=(
                Item(0.0, 0.25),
                Item(0.25, 1.25, 'say "ä"\n<😀> & more', "medium", note="=1+1, surely"),
                Item(1.25, 1.5),
            ),
        ),
        Tier(
            "phones",
            items=(
                Item(0.0, 0.25),
                Item(0.25, 0.5, "ʃ", "bad", "s"),
                Item(0.5, 0.75, "ə", None, ""),
                Item(0.75, 1.0, "", "bad", "t"),
                Item(1.0, 1.25, "ʀ", "good", "r", variant=True),
                Item(1.25, 1.5),
            ),
        ),
        Tier(
            "accents",
            "point",
            (Item(0.6, 0.6, "PA", None, "PA"), Item(1.1, 1.1, "", None, "SA")),
        ),
    ),
)

HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'


def short_textgrid(body, size, tier_class="IntervalTier", span="0 3"):
    return f'{HEAD}0 3 <exists> 1\n"{tier_class}" "a" {span} {size}\n{body}\n'


SUBDIVIDED_EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="2.8">
<HEADER TIME_UNITS="milliseconds"/>
<TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/>
<TIME_SLOT TIME_SLOT_ID="t2"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="2000"/>
</TIME_ORDER>
<TIER TIER_ID="morphs" PARENT_REF="words">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="m2" ANNOTATION_REF="w2" PREVIOUS_ANNOTATION="m1">
<ANNOTATION_VALUE>s</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="m1" ANNOTATION_REF="w2">
<ANNOTATION_VALUE>bark</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
</TIER>
<TIER TIER_ID="words">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="w1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>it</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="w2" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3">
<ANNOTATION_VALUE>barks</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
</TIER>
</ANNOTATION_DOCUMENT>
"""


def labelled(annotation):
    return {
        tier.name: [(item.start, item.end, item.label) for item in tier.segments]
        for tier in annotation.tiers
    }
