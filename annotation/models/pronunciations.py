"""How the experimenter wants words pronounced."""

from django.db import models

from experiments.models import Study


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
