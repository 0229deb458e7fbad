"""How the experimenter wants words pronounced, and what the aligner made of each stimulus."""

from django.db import models

from experiments.models import Stimulus, Study


class Pronunciation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="pronunciations")
    # Room for case folding, which can turn one letter into three.
    word = models.CharField(max_length=300, help_text="Matches in any letter case")
    pronunciation = models.CharField(
        max_length=300, help_text="IPA between slashes, or other words that sound right"
    )

    class Meta:
        ordering = ["word"]
        constraints = [models.UniqueConstraint(fields=["study", "word"], name="one_pronunciation")]

    def __str__(self) -> str:
        return self.word


class StoredAlignment(models.Model):
    """Pre-filling and the scorer both need it, and whichever comes first makes it."""

    stimulus = models.OneToOneField(Stimulus, models.CASCADE, related_name="stored_alignment")
    basis = models.CharField(max_length=64, help_text="A digest of what was aligned, and how")
    content = models.JSONField()
