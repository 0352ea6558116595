"""The two papers that assim implements, and the readings that their experiments share."""

from typing import Any

import numpy as np

BARTELL = "Bartell, Cottrell and Elman: The Role of Input and Target Similarity in Assimilation"
HERRING = "Herring: Mutual Information as a Segmentation Cue in Connectionist Learning Approaches"

#: The range of a logistic unit, for `assim.mean(values, within=UNIT_RANGE)`.
UNIT_RANGE = (0.0, 1.0)

#: An output "went to 1" above the first of these, and "to 0" below the second.
TO_ONE, TO_ZERO = 2 / 3, 1 / 3

_ = np.nan
#: The target sequences of Bartell, Cottrell and Elman's Tables 1 and 2.
COUNTEREXAMPLES = {
    1: np.array([[1, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 0, 0, 1], [_, 0, 0, 0, 0, 1, 1]]),
    2: np.array([[0, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1, 1], [_, 1, 1, 1, 1, 1, 1]]),
}

#: What Bartell, Cottrell and Elman leave out of every experiment, for `Experiment.left_out`.
BARTELL_LEFT_OUT: dict[str, Any] = {
    "init_range": (0.1, 0.5, 1.0, 2.0),
    "update": {
        "online listed": {"update": "online", "order": "listed"},
        "online shuffled": {"update": "online", "order": "shuffled"},
        "batch": {"update": "batch", "order": "listed"},
    },
}
