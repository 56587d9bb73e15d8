"""Pass rates on invented, model-labelled sentences that the model was not trained on.

python benchmarks/behaviour.py
"""

import csv
from collections import defaultdict
from pathlib import Path

from umore.model import Classifier, Prediction

# The model masks the first kind of name, and has only learned to make little of the second.
NAMES = {
    "listed names": (
        "Meloni",
        "Schlein",
        "Giuseppe Conte",
        "Salvini",
        "Forza Italia",
        "PD",
        "#M5S",
    ),
    "other names": ("Rossi", "Bianchi", "Esposito", "Ferrari", "Colombo", "Greco", "Romano"),
}


def labels(prediction: Prediction) -> frozenset[str | None]:
    subjectivity = "subjective" if prediction.subjective else "objective"
    return frozenset(
        {prediction.polarity, subjectivity, "ironic" if prediction.ironic else "literal"}
    )


def outcomes(classifier: Classifier) -> dict[str, list[tuple[str, bool]]]:
    """By group: each sentence, and whether it passed."""
    found = defaultdict(list)
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for group, expected, text in map(dict.values, rows):
        if expected != "same":
            found[group].append((text, expected in labels(classifier.predict([text])[0])))
            continue
        for kind, names in NAMES.items():
            swapped = classifier.predict(map(text.format, names))
            found[kind].append((text, len(set(map(labels, swapped))) == 1))
    return found


if __name__ == "__main__":
    for group, results in outcomes(Classifier.load()).items():
        failed = [text for text, passed in results if not passed]
        print(f"{group}: {len(results) - len(failed)} of {len(results)}", *failed, sep="\n    ")
