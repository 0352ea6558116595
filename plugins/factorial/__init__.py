"""Bartell, Cottrell and Elman's "Input and Target Similarity": the 3 × 3 × 3 × 11 design."""

import assim

from .experiment import Factorial


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Factorial]
