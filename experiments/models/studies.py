"""A study and its questions."""

import secrets

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

MAX_SCALE_POINTS = 101
validate_language = RegexValidator(
    r"^[a-z]{2,3}(-[a-z0-9]{1,10})*\Z", "Give an ISO language code, such as en, de, zh or en-gb."
)


def new_seed() -> int:
    return secrets.randbelow(10**9)


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Unit(models.TextChoices):
        STIMULUS = "stimulus"
        SPEAKER = "speaker"
        CONDITION = "condition"

    name = models.CharField(max_length=200, help_text="Raters never see it.")
    language = models.CharField(
        max_length=20,
        default="en",
        validators=[validate_language],
        help_text="The language of the recordings, as an ISO code: en, de, fr, es, zh…",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    consent = models.TextField("consent text", blank=True, max_length=50_000)
    instructions = models.TextField(blank=True, max_length=50_000)
    match_loudness = models.BooleanField(
        default=True, help_text="Play every recording at the same loudness, never into clipping."
    )
    hear_to_end = models.BooleanField("a clip must be heard to its end", default=True)
    max_plays = models.PositiveSmallIntegerField(
        "most plays per clip",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Leave empty for no limit.",
    )
    unit = models.CharField(
        "unit of analysis",
        max_length=10,
        choices=Unit,
        default=Unit.STIMULUS,
        help_text="What you will report scores for. Headline figures are at this level.",
    )
    target_reliability = models.FloatField(
        default=0.95,
        validators=[MinValueValidator(0.5), MaxValueValidator(0.999)],
        help_text="The wanted correlation between the mean scores and a group's ground truth.",
    )
    seed = models.PositiveIntegerField(
        default=new_seed,
        validators=[MaxValueValidator(2**31 - 1)],
        help_text="Every rater's random order follows from it.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Question(models.Model):
    """Something asked about every stimulus.

    An answer's score is the point on a scale or slider, the option's number (from 1) for a
    choice, the word accuracy (0 to 1) for a transcript, and missing for free text.
    """

    class Kind(models.TextChoices):
        SCALE = "scale", "Rating scale"
        SLIDER = "slider", "Slider"
        CHOICE = "choice", "Single choice"
        TEXT = "text", "Free text"
        TRANSCRIPT = "transcript", "Type what you heard"

    class Level(models.TextChoices):
        ORDINAL = "ordinal"
        INTERVAL = "interval"
        NOMINAL = "nominal"

    class Best(models.TextChoices):
        LOW = "low", "The lowest number"
        HIGH = "high", "The highest number"
        UNKNOWN = "unknown", "Not known"

    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    key = models.CharField(
        "short name", max_length=100, help_text="Names the question in results and exports."
    )
    position = models.PositiveIntegerField(default=0)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.SCALE)
    asked = models.BooleanField(
        "ask raters this question",
        default=True,
        help_text="Otherwise it only holds ratings that were gathered elsewhere.",
    )
    prompt = models.CharField("wording", max_length=1000)
    minimum = models.FloatField("lowest value", default=1)
    maximum = models.FloatField("highest value", default=5)
    # From the lowest value up. Two labels on a longer scale or a slider name its ends.
    labels = models.JSONField(default=list, blank=True)
    best = models.CharField("best end", max_length=10, choices=Best, default=Best.UNKNOWN)
    level = models.CharField(
        "level of measurement", max_length=10, choices=Level, default=Level.ORDINAL
    )

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_question_key")]

    def __str__(self) -> str:
        return self.key

    @property
    def points(self) -> list[tuple[int, str]]:
        """Each value of a scale or choice, with its label."""
        values = range(int(self.minimum), int(self.maximum) + 1)
        if len(self.labels) == len(values):
            return list(zip(values, self.labels, strict=True))
        ends = dict(zip((values[0], values[-1]), self.labels, strict=False))
        return [(value, ends.get(value, "")) for value in values]

    @property
    def step(self) -> float:
        """A slider moves in hundredths of its range."""
        return (self.maximum - self.minimum) / 100

    def clean(self) -> None:
        """Fill in what the kind decides, and check that the labels fit the scale."""
        match self.kind:
            case self.Kind.CHOICE:
                if not 2 <= len(self.labels) == len(set(self.labels)) <= MAX_SCALE_POINTS:
                    raise ValidationError({"labels": "Give 2 to 101 different options."})
                self.minimum, self.maximum = 1, len(self.labels)
                self.level, self.best = self.Level.NOMINAL, self.Best.UNKNOWN
            case self.Kind.TRANSCRIPT:
                self.minimum, self.maximum, self.labels = 0, 1, []
                self.level, self.best = self.Level.INTERVAL, self.Best.HIGH
            case self.Kind.TEXT:
                self.labels, self.level, self.best = [], self.Level.NOMINAL, self.Best.UNKNOWN
            case self.Kind.SLIDER:
                self._check_range()
                self.level = self.Level.INTERVAL
                if len(self.labels) not in (0, 2):
                    raise ValidationError({"labels": "A slider takes two labels, one per end."})
            case _:
                self._check_range()
                self._check_points()

    def _check_range(self) -> None:
        if not -1e9 < self.minimum < self.maximum < 1e9:
            raise ValidationError({"maximum": "The highest value must lie above the lowest."})

    def _check_points(self) -> None:
        count = self.maximum - self.minimum + 1
        if self.minimum % 1 or self.maximum % 1 or count > MAX_SCALE_POINTS:
            raise ValidationError(
                {"maximum": "A scale has up to 101 whole numbers. For finer steps use a slider."}
            )
        if len(self.labels) not in (0, 2, count):
            raise ValidationError(
                {"labels": f"Give {count:.0f} labels, or two for the ends, not {len(self.labels)}."}
            )
