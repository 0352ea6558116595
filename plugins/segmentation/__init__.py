"""Herring's study: where networks put spaces, set against mutual information."""

import assim

from .experiment import Segmentation


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Segmentation]
