"""From margins to probabilities, and to the four labels decided together."""

from typing import NamedTuple

import numpy as np

# Which label gives way where they disagree. Subjectivity is the surest, so it nearly always wins.
PRIORITIES = np.array([10, 1, 1, 2])


class Decision(NamedTuple):
    """By label, but for `choices`."""

    slopes: np.ndarray  # Log-odds are `slopes * margin + intercepts`.
    intercepts: np.ndarray
    thresholds: np.ndarray  # The log-odds above which a label is worth giving.
    choices: np.ndarray  # Each row is a set of labels that may be given together.

    def log_odds(self, margins: np.ndarray) -> np.ndarray:
        return margins * self.slopes + self.intercepts

    def choose(self, log_odds: np.ndarray) -> np.ndarray:
        """The row of `choices` whose labels clear their thresholds by the most probability."""
        gains = (probabilities(log_odds) - probabilities(self.thresholds)) * PRIORITIES
        return (gains[:, None, :] * self.choices).sum(axis=2).argmax(axis=1)


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)
