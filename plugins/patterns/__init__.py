"""Many networks on a user's own table of patterns."""

import assim

from .experiment import Patterns


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Patterns]
