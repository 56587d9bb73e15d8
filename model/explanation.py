"""Splits each label's log-odds among the words and the families of features, exactly."""

from itertools import pairwise

import numpy as np

from .analysis import Analysis
from .errors import UmoreError
from .features.families import BILSTM, CHARACTER_NGRAMS, FAMILIES
from .features.sparse import FAMILY_BITS, WHOLE_POST
from .heads import LinearScorer, Scorer
from .predictions import LABELS, Driver, Explanation
from .tandem import Tandem
from .text.names import STAND_IN
from .text.tokenizer import token_forms

STRONGEST_WORDS = 5
# A word's own weight and those of its spelling are summed once, when it is first seen.
_NAMES = tuple(
    "single words and their spelling" if family == CHARACTER_NGRAMS else name
    for family, name in enumerate(FAMILIES)
)


def explanations(model: Tandem, scorer: Scorer, analysis: Analysis) -> list[dict[str, Explanation]]:
    """By post. The analysis must have kept the LSTM's states."""
    if not isinstance(scorer, LinearScorer):
        raise UmoreError(
            "Only a linear SVM or linear tandem splits into words and features."
            " Train one with `umore train --configuration linear-tandem`, or do not explain."
        )
    by_token, by_family = _shares(model, scorer, analysis)
    decision, forms = model.decision, token_forms(analysis.tokens)
    by_token, by_family = by_token * decision.slopes, by_family * decision.slopes
    baselines = decision.log_odds(scorer.svm.bias).round(4).tolist()
    labels = model.labels
    family_orders = np.argsort(-np.abs(by_family), axis=1).transpose(0, 2, 1).tolist()
    family_weights = by_family.round(4).transpose(0, 2, 1).tolist()
    token_weights = by_token.T.tolist()
    return [
        {
            LABELS[label]: Explanation(
                _strongest_words(forms[start:stop], token_weights[label][start:stop]),
                [
                    Driver(_NAMES[family], weight)
                    for family in family_orders[post][label]
                    if (weight := family_weights[post][label][family])
                ],
                baselines[label],
            )
            for label in labels
        }
        for post, (start, stop) in enumerate(pairwise(analysis.tokens.offsets.tolist()))
    ]


def _strongest_words(forms: list[str], weights: list[float]) -> list[Driver]:
    totals = dict.fromkeys(forms, 0.0)
    for form, weight in zip(forms, weights, strict=True):
        totals[form] += weight
    ranked = sorted(totals.items(), key=lambda item: -abs(item[1]))
    return [
        Driver(form.replace(STAND_IN, "<name>"), round(weight, 4))
        for form, weight in ranked[:STRONGEST_WORDS]
    ]


def _shares(
    model: Tandem, scorer: LinearScorer, analysis: Analysis
) -> tuple[np.ndarray, np.ndarray]:
    """Margins, as token by label and as post by family by label."""
    sparse, svm, layout = analysis.sparse, scorer.svm, model.extractor.layout
    posts, token_count = len(analysis.dense), len(analysis.states)
    post_of = np.repeat(np.arange(posts), np.diff(sparse.starts))
    weights = scorer.weights[sparse.columns] * analysis.sparse_values[post_of, None]
    token_of, family_of = np.divmod(sparse.sources, 1 << FAMILY_BITS)
    by_token = _sum_by(token_of - WHOLE_POST, weights, token_count + 1)[1:]
    by_family = _sum_by(post_of * len(FAMILIES) + family_of, weights, posts * len(FAMILIES))
    by_family = by_family.reshape(posts, len(FAMILIES), -1)
    centred = analysis.dense - svm.centre
    for family in np.unique(layout.families[layout.families >= 0]):
        columns = layout.families == family
        by_family[:, family] += np.einsum("pc,lc->pl", centred[:, columns], svm.dense[:, columns])
    if FAMILIES[BILSTM] in model.extractor.families:
        by_token += _lstm_shares(model, analysis, centred, svm.dense)
    return by_token, by_family


def _lstm_shares(
    model: Tandem, analysis: Analysis, centred: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A unit's last state is the sum of the changes that each token made to it; its largest
    state belongs to the token at which it peaked."""
    lstm, states, offsets = model.extractor.lstm, analysis.states, analysis.tokens.offsets
    units, post_of = lstm.units, np.repeat(np.arange(len(centred)), np.diff(offsets))
    backwards = np.arange(units) // lstm.recurrent.shape[1] % 2 == 1
    earlier = np.roll(states, 1, axis=0) * (np.diff(post_of, prepend=-1) == 0)[:, None]
    later = np.roll(states, -1, axis=0) * (np.diff(post_of, append=-1) == 0)[:, None]
    changes = states - np.where(backwards, later, earlier)
    peaks = (states == analysis.dense[post_of, units : 2 * units]).astype(np.float32)
    peaks *= centred[post_of, units : 2 * units] / _sum_by(post_of, peaks, len(centred))[post_of]
    return np.einsum("tc,lc->tl", np.hstack([changes, peaks]), weights[:, : 2 * units])


def _sum_by(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, count) for column in rows.T])
