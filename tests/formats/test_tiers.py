"""The annotation model and its stored form."""

import json

import pytest

from annotation.tiers import from_json, to_json
from experiments.errors import InputError
from tests.formats.samples import CORRECTED


def test_changes_are_told_from_the_canonical_form():
    changes = [item.change for item in CORRECTED.tier("phones").items]

    assert changes == [None, "substitution", "insertion", "deletion", "variant", None]


def test_the_stored_form_keeps_everything():
    assert from_json(json.loads(json.dumps(to_json(CORRECTED)))) == CORRECTED


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": 0.2}, "overlaps the item before"),
        ({"end": 0.25}, "must end after it starts"),
        ({"end": 9}, "lies outside"),
        ({"end": float("nan")}, "end must be a number"),
        ({"end": 10**400}, "end must be a number"),
        ({"end": True}, "end must be a number"),
        ({"label": "\0"}, "label must be text"),
        ({"note": "\ud800"}, "note must be text"),
        ({"grade": ["good"]}, "grade must be"),
        ({"variant": "yes"}, "variant must be"),
        ({"colour": 1}, "unknown field"),
    ],
)
def test_a_faulty_item_is_refused_by_tier_and_number(change, message):
    data = to_json(CORRECTED)
    data["tiers"][1]["items"][1].update(change)

    with pytest.raises(InputError, match=f"“phones”, item 2.*{message}"):
        from_json(data)


@pytest.mark.parametrize("data", [None, [], {"version": 2}, {"version": 1, "start": 0, "end": 1}])
def test_what_is_no_annotation_is_refused(data):
    with pytest.raises(InputError):
        from_json(data)
