"""What each stage of the model costs, beside this machine's arithmetic limit.

python benchmarks/stages.py DATA
"""

import cProfile
import os
import pstats
import random
import sys
from collections import Counter
from pathlib import Path
from time import process_time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from umore.model import Classifier
from umore.model.text.tokenizer import tokenize
from umore.model.training.datasets import unlabelled

# By the file of each function in the profile, where numba's kernels appear too.
STAGES = {
    "tokenize, mask names, check language": ("tokenizer", "names", "language"),
    "look words up": ("words", "vectors"),
    "tag": ("tagger",),
    "lemmatize": ("lemmas",),
    "BiLSTM": ("lstm",),
    "PMI": ("pmi",),
    "other features": ("sparse", "spelling", "dense"),
    "SVMs": ("heads",),
}


def peak_gigaflops() -> float:
    square = np.ones((2048, 2048), np.float32)
    started = process_time()
    for _ in range(5):
        square @ square
    return 5 * 2 * len(square) ** 3 / (process_time() - started) / 1e9


def main(data: Path) -> None:
    texts = [text for some in unlabelled(data, held_out=True).values() for text in some]
    random.Random(0).shuffle(texts)
    classifier = Classifier.load()
    classifier.predict(texts[::-1])
    with cProfile.Profile() as profile:
        for start in range(0, len(texts), 1000):
            classifier.classify(texts[start : start + 1000])
    stage_of = {file: stage for stage, files in STAGES.items() for file in files}
    spent: Counter[str] = Counter()
    for (file, *_), (_, _, seconds, *_) in pstats.Stats(profile).stats.items():
        spent[stage_of.get(Path(file).stem, "Python and numpy between them")] += seconds
    for stage, seconds in [*spent.most_common(), ("all", spent.total())]:
        print(f"{stage:<40} {seconds / len(texts) * 1e6:5.1f} microseconds a post")
    tokens = tokenize(texts).lengths.mean()
    operations, peak = 2 * classifier.model.extractor.lstm.recurrent.size * tokens, peak_gigaflops()
    print(
        f"The recurrent product is {operations / 1e6:.2f} MFLOP for {tokens:.0f} tokens:"
        f" {operations / peak / 1e3:.1f} microseconds at BLAS's {peak:.0f} GFLOP/s."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
