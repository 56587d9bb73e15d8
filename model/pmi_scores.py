"""The score of an n-gram, and how far a grown lexicon may move it.

The counts of both lexicons are pooled. The change that this makes to each score is then
restrained in three ways, for each order of n-gram apart:

1. The typical change is taken off, so that a stream with more of one class moves nothing.
2. A known n-gram moves by at most its standard error in the base lexicon, so well-attested
   ones stay put. A new one scores only what exceeds its standard error.
3. All changes shrink together until the expected square of the change in a post's sum is at
   most `BUDGET` times the variance of that sum.
"""

import numpy as np

# Posts added to every n-gram, shared between the classes as all posts are.
SMOOTHING = 2.0
BUDGET = 0.25
MAX_NEW_SCORE = 5.0


def pmi_scores(counts: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """PMI(n-gram, positive) - PMI(n-gram, negative), in bits."""
    shares = (posts + 1) / (posts.sum() + 2)
    rates = counts / shares + SMOOTHING
    return np.log2(rates[:, 0] / rates[:, 1]).astype(np.float32)


def grown_scores(
    before: np.ndarray, added: np.ndarray, posts: np.ndarray, added_posts: np.ndarray
) -> np.ndarray:
    """Scores for the n-grams of one order, from their counts in the base and the grown lexicon."""
    seen, touched = before.sum(1), added.any(1)
    known, pooled = seen > 0, before + added
    scores = pmi_scores(before, posts)
    if not known.any():
        return scores
    change = pmi_scores(pooled, posts) - scores
    change -= np.quantile(change[known], 0.5, weights=seen[known], method="inverted_cdf")

    error = standard_error(np.where(known[:, None], before, pooled))
    within = np.clip(change, -error, error)
    beyond = np.clip(change - within, -MAX_NEW_SCORE, MAX_NEW_SCORE)
    change = np.where(known, within, beyond) * touched

    # In posts like those of training, a new n-gram is rarer than any known one.
    share = posts.sum() / (posts.sum() + added_posts.sum())
    frequency = np.where(known, seen, np.minimum(added.sum(1) * share, seen[known].min()))
    allowed = BUDGET * (frequency * scores**2).sum()
    asked = (frequency * change**2).sum() + (frequency * change).sum() ** 2 / posts.sum()
    return scores + change * (np.sqrt(allowed / asked) if asked > allowed else 1)


def standard_error(counts: np.ndarray) -> np.ndarray:
    """Of a ratio of two counts, in bits."""
    return np.sqrt((1 / (counts + SMOOTHING / 2)).sum(1)) / np.log(2)
