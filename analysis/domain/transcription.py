"""Compute agreement between a study's annotators from their submitted layers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from analysis.domain.adjudication import all_differences, units_by_tier, works_of
from analysis.domain.label_sets import label_choices, label_sets
from analysis.domain.snapshots import DASHBOARD_SECTIONS, PUBLICATION_SECTIONS, store_snapshot
from analysis.domain.transcription_state import REGRESSION, SIMULATED, TRANSCRIPTION
from analysis.models.labels import StoredPairing
from analysis.report.blocks import Section, Text, sections_to_json
from analysis.transcription.counts import Layout, count_labels
from analysis.transcription.judgements import Changes, Judgement, changes, judgements
from analysis.transcription.labels import LabelSet, shipped
from analysis.transcription.pairings import Pairing, Transcriber, pairings
from analysis.transcription.report.grades import grades_section
from analysis.transcription.report.transcribers import transcribers_section
from analysis.transcription.units import Work
from annotation.domain.layers import submitted_layers
from annotation.domain.prefills import current_prefills
from annotation.domain.schemes import tier_rules
from annotation.models import Annotator, Prefill, TierRule
from annotation.tiers import Annotation
from experiments.domain.job_kinds import Run
from experiments.domain.jobs import request
from experiments.models import Role, Study

_ROLES = {"person": "Annotator", "machine": "Machine", "consensus": "Consensus"}


@dataclass
class Results:
    """`counts` is by speaker and annotator, `differences` by stimulus."""

    annotators: list[Annotator]
    main_tier: str = ""
    shared_prefill: bool = False
    pairings: list[Pairing] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    changes: list[Changes] = field(default_factory=list)
    differences: Counter[int] = field(default_factory=Counter)
    counts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def simulated(self) -> bool:
        return any(annotator.simulated for annotator in self.annotators)


def analyse_layers(study: Study, progress: Callable[[int, int], None]) -> Results:
    rules = tier_rules(study)
    layers = submitted_layers(study).filter(stimulus__role=Role.TEST).order_by("id")
    prefills = Prefill.objects.filter(id__in=layers.values("prefill_id"))
    works = works_of(layers.iterator(), prefills)
    # Read after the layers, so that an annotator or stimulus added meanwhile is known.
    annotators = {annotator.id: annotator for annotator in study.annotators.all()}
    speakers = dict(study.stimuli.values_list("id", "speaker__code"))
    transcribers = _transcribers(study, annotators, works)
    results = Results([a for a in annotators.values() if str(a.id) in transcribers])
    intervals = [rule.name for rule in rules if rule.kind == "interval"]
    for done, tier in enumerate(intervals):
        progress(done, len(intervals) + 1)
        results.pairings += pairings(list(transcribers.values()), tier)
    progress(len(intervals), len(intervals) + 1)
    people = {a.id: str(a) for a in results.annotators if a.kind == Annotator.Kind.PERSON}
    by_people = {
        stimulus: own
        for stimulus, all_works in works.items()
        if stimulus in speakers and (own := [w for w in all_works if w.annotator in people])
    }
    _judge(results, by_people, rules, people, speakers)
    layout = _layout(study, rules)
    results.counts = _count(by_people, layout, transcribers, speakers)
    compared = [pairing.tier for pairing in results.pairings]
    results.main_tier = layout.phones if layout.phones in compared else "".join(compared[-1:])
    return results


def _transcribers(
    study: Study, annotators: Mapping[int, Annotator], works: Mapping[int, Sequence[Work]]
) -> dict[str, Transcriber]:
    """By key. The pre-fill takes part as a machine."""
    sets, choices = label_sets(study), label_choices(study)

    def sets_by_tier(instead: LabelSet | None) -> dict[str, LabelSet]:
        return {tier: instead or sets[key] for tier, key in choices.tiers.items() if key}

    annotations: dict[int, dict[int, Annotation]] = defaultdict(dict)
    for stimulus, own in works.items():
        for work in own:
            annotations[work.annotator][stimulus] = work.annotation
    found = [
        Transcriber(
            str(who), str(annotator), annotator.kind, annotations[who],
            sets_by_tier(sets.get(choices.annotators.get(str(who), ""))),
        )
        for who, annotator in annotators.items()
        if who in annotations
    ]  # fmt: skip
    prefills = current_prefills(study).filter(
        stimulus__in=submitted_layers(study).values("stimulus")
    )
    as_chosen = sets_by_tier(None)
    in_ipa = {tier: own if own.is_ipa else shipped("ipa") for tier, own in as_chosen.items()}
    for source, name, own_sets in (
        (Prefill.Source.ALIGNER, "the aligner", in_ipa),
        (Prefill.Source.FILE, "the imported pre-fill", as_chosen),
    ):
        rows = prefills.filter(source=source).iterator()
        filled = {row.stimulus_id: content for row in rows if (content := row.annotation)}
        found.append(Transcriber(source.value, name, "machine", filled, own_sets))
    return {transcriber.key: transcriber for transcriber in found}


def _judge(
    results: Results,
    works: Mapping[int, Sequence[Work]],
    rules: Sequence[TierRule],
    names: Mapping[int, str],
    speakers: Mapping[int, str | None],
) -> None:
    clusters = {stimulus: speakers[stimulus] or f"#{stimulus}" for stimulus in works}
    parents = {rule.parent for rule in rules if rule.kind == "interval"}
    tiers = list(units_by_tier(works, rules))
    for rule, units in tiers:
        # Words and syllables are given by the text, so only their grades are judgements.
        found = judgements(rule.name, units, clusters, labels=rule.name not in parents)
        results.judgements += found
        results.changes += changes(rule.name, units, names, timed=rule.kind == "interval")
        results.shared_prefill |= any(unit.offered_to for unit in units)
    results.differences.update({stimulus: 0 for stimulus, own in works.items() if len(own) > 1})
    results.differences.update(difference.stimulus for difference in all_differences(tiers))


def _layout(study: Study, rules: Sequence[TierRule]) -> Layout:
    tiers = label_choices(study).tiers
    with_set = [name for name, key in tiers.items() if key]
    return Layout(
        words=next(iter(tiers), ""),
        phones=with_set[-1] if with_set else None,
        prosody={rule.name: rule.labels for rule in rules if rule.kind == "point"},
        graded=[rule.name for rule in rules if rule.graded],
    )


def _count(
    works: Mapping[int, Sequence[Work]],
    layout: Layout,
    transcribers: Mapping[str, Transcriber],
    speakers: Mapping[int, str | None],
) -> dict[str, dict[str, Any]]:
    grouped = defaultdict(list)
    for stimulus, own in works.items():
        if speaker := speakers[stimulus]:
            for work in own:
                grouped[speaker, str(work.annotator)].append(work.annotation)
    counts: dict[str, dict[str, Any]] = defaultdict(dict)
    for (speaker, who), annotations in grouped.items():
        label_set = transcribers[who].label_sets.get(layout.phones or "")
        counts[speaker][who] = count_labels(annotations, layout, label_set)
    return counts


def sections(results: Results, names: Mapping[str, str]) -> list[Section]:
    """`names` replaces annotators' names."""
    found = []
    if results.pairings:
        renamed = [
            replace(p, a=names.get(p.a, p.a), b=names.get(p.b, p.b)) for p in results.pairings
        ]
        found.append(transcribers_section(renamed, results.main_tier, results.shared_prefill))
    if results.judgements or results.changes:
        own = [replace(c, annotator=names.get(c.annotator, c.annotator)) for c in results.changes]
        found.append(grades_section(results.judgements, own))
    for section in found if results.simulated else ():
        section.blocks.insert(1, Text(SIMULATED, "warning"))
    return found


def publish(run: Run, results: Results) -> None:
    anonymous = {
        str(annotator): f"{_ROLES[annotator.kind]} {number}" + " (simulated)" * annotator.simulated
        for number, annotator in enumerate(results.annotators, 1)
    }
    shown = {
        DASHBOARD_SECTIONS: sections(results, {}),
        PUBLICATION_SECTIONS: sections(results, anonymous),
    }
    rows = [StoredPairing(study_id=run.study_id, **asdict(pairing)) for pairing in results.pairings]
    data = {
        "main_tier": results.main_tier,
        "simulated": results.simulated,
        "judgements": [asdict(judgement) for judgement in results.judgements],
        "changes": [asdict(entry) for entry in results.changes],
        "differences": dict(results.differences),
        "counts": results.counts,
    }
    with run.publishing():
        StoredPairing.objects.filter(study_id=run.study_id).delete()
        StoredPairing.objects.bulk_create(rows, batch_size=50)
        store_snapshot(run, TRANSCRIPTION, data)
        for kind, own in shown.items():
            store_snapshot(run, kind, {"sections": sections_to_json(own)}, TRANSCRIPTION)
        request(REGRESSION, run.study_id)
