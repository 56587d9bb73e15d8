"""Text analysis, the tandem BiLSTM-SVM and its scoring.

>>> from umore.model import Classifier
>>> Classifier.load().predict(["Che bello!"])[0].polarity
'positive'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import UmoreError

if TYPE_CHECKING:
    from .classifier import Classifier
    from .predictions import Prediction

__all__ = ["Classifier", "Prediction", "UmoreError"]
_HOMES = {"Classifier": ".classifier", "Prediction": ".predictions"}


def __getattr__(name: str) -> Any:
    # Imported on use, so that `umore --help` does not wait for numba.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name], __name__), name)
