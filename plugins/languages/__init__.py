"""The experiment that Herring most wanted: texts in which mutual information is a dial."""

import assim

from .experiment import Languages


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Languages]
