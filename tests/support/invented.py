"""The project's own invented posts, as test data."""

import numpy as np

from umore.model.training import datasets


def invented_examples(count):
    examples = datasets.invented()
    return examples.take(np.random.default_rng(0).permutation(len(examples))[:count])
