"""Agreement between raters, on any design, with intervals for both speakers and raters."""

from analysis.agreement.chance import Scale
from analysis.agreement.estimate import Estimate
from analysis.agreement.figures import coefficients, corrected_scores, panel_model
from analysis.agreement.links import self_assessment
from analysis.agreement.panel import LEVELS, Level
from analysis.agreement.planner import Model
from analysis.agreement.results import Analysis, Options, Result
from analysis.agreement.study import analyse

__all__ = [
    "LEVELS",
    "Analysis",
    "Estimate",
    "Level",
    "Model",
    "Options",
    "Result",
    "Scale",
    "analyse",
    "coefficients",
    "corrected_scores",
    "panel_model",
    "self_assessment",
]
