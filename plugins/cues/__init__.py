"""Herring's "parallel observation" for today: segmentation cues side by side on one corpus."""

import assim

from .experiment import Cues


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Cues]
