"""The score of an n-gram, and how far a grown lexicon may move it from the trained one."""

import numpy as np

# Posts added to every n-gram, shared between the classes as all posts are.
SMOOTHING = 2.0
# How far one class may outgrow the other, as a share of its posts in the base lexicon.
SURPLUS = 0.1
MAX_NEW_SCORE = 5.0
# The most that growth adds to the variance of a post's sum, as a share of that variance.
BUDGET = 0.25


def pmi_scores(counts: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """PMI(n-gram, positive) - PMI(n-gram, negative), in bits."""
    shares = (posts + 1) / (posts.sum() + 2)
    rates = counts / shares + SMOOTHING
    return np.log2(rates[:, 0] / rates[:, 1]).astype(np.float32)


def standard_error(counts: np.ndarray) -> np.ndarray:
    """Of a ratio of two counts, in bits."""
    return np.sqrt((1 / (counts + SMOOTHING / 2)).sum(1)) / np.log(2)


def grown_scores(
    before: np.ndarray, added: np.ndarray, posts: np.ndarray, added_posts: np.ndarray
) -> np.ndarray:
    """Scores for the n-grams of one order, from their counts in the base and the grown lexicon."""
    scores = pmi_scores(before, posts)
    if not scores.any():
        return scores
    weights = _class_weights(posts, added_posts)
    added, added_posts = added * weights, added_posts * weights
    change = _supported_change(before, added, posts) * added.any(1)

    seen = before.sum(1)
    # In posts like those of training, a new n-gram is rarer than any known one.
    share = posts.sum() / (posts.sum() + added_posts.sum())
    frequency = np.where(seen > 0, seen, np.minimum(added.sum(1) * share, seen[seen > 0].min()))
    # The model has learnt the spread and the level of a post's sum, so both are kept.
    spread = frequency @ scores**2
    change -= scores * (frequency @ (change * scores)) / spread
    change -= (seen > 0) * (frequency @ change) / seen.sum()
    asked = frequency @ change**2 / spread
    return scores + change * (np.sqrt(BUDGET / asked) if asked > BUDGET else 1)


def _class_weights(posts: np.ndarray, added_posts: np.ndarray) -> np.ndarray:
    """Discounts a flood of one class: without the other, it tells no word from another."""
    growth = added_posts / np.maximum(posts, 1)
    allowed = growth.min() + SURPLUS
    return allowed / np.maximum(growth, allowed)


def _supported_change(before: np.ndarray, added: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """What pooling the counts does to each score, less what it does to most of them.

    A known n-gram moves by at most its standard error, so a well-attested one stays put.
    A new one scores only what exceeds its standard error.
    """
    seen, pooled = before.sum(1), before + added
    change = pmi_scores(pooled, posts) - pmi_scores(before, posts)
    change -= np.quantile(change, 0.5, weights=seen, method="inverted_cdf")
    error = standard_error(np.where(seen[:, None] > 0, before, pooled))
    within = np.clip(change, -error, error)
    return np.where(seen > 0, within, np.clip(change - within, -MAX_NEW_SCORE, MAX_NEW_SCORE))
