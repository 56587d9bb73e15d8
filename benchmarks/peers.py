"""The classifiers that umore is timed against. Each maps texts to four decisions apiece.

As a script it is fastText from file to file: python benchmarks/peers.py MODELS IN OUT
"""

import json
import re
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

Peer = Callable[[list[str]], np.ndarray]
LABELS = ("subjective", "positive", "negative", "ironic")
_TOKEN = re.compile(r"https?://\S+|[#@]?\w+|[^\w\s]")


def _spaced(text: str) -> str:
    return " ".join(_TOKEN.findall(text.lower()))


def train_fasttext(texts: list[str], labels: np.ndarray, folder: Path) -> None:
    import fasttext

    for name, column in zip(LABELS, labels.T, strict=False):
        lines = (f"__label__{v:.0f} {_spaced(t)}\n" for t, v in zip(texts, column, strict=True))
        (folder / "train.txt").write_text("".join(lines), "utf-8")
        fasttext.train_supervised(
            str(folder / "train.txt"), dim=50, wordNgrams=2, minn=3, maxn=5, bucket=500_000,
            epoch=15, lr=0.5, thread=1, verbose=0,
        ).save_model(str(folder / f"{name}.bin"))  # fmt: skip


def load_fasttext(folder: Path) -> Peer:
    import fasttext

    models = [fasttext.load_model(str(folder / f"{name}.bin")) for name in LABELS]

    def predict(texts: list[str]) -> np.ndarray:
        lines = list(map(_spaced, texts))
        answers = [model.predict(lines)[0] for model in models]
        return np.array([[best == "__label__1" for [best] in each] for each in answers]).T

    return predict


def tfidf(texts: list[str], labels: np.ndarray) -> Peer:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, min_df=2),
    )
    matrix = features.fit_transform(texts)
    svms = [LinearSVC(C=0.2, class_weight="balanced").fit(matrix, each) for each in labels.T[:4]]

    def predict(texts: list[str]) -> np.ndarray:
        matrix = features.transform(texts)
        return np.column_stack([svm.predict(matrix) for svm in svms])

    return predict


def xlm_roberta(folder: Path) -> Peer:
    """In int8 ONNX on one thread. It is not fine-tuned, which takes hours and changes no timing."""
    import onnxruntime
    from transformers import AutoTokenizer

    name, path = "FacebookAI/xlm-roberta-base", folder / "xlm-roberta-int8.onnx"
    if not path.exists():
        _export(name, path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, tokenizer = (
        onnxruntime.InferenceSession(path, options),
        AutoTokenizer.from_pretrained(name),
    )

    def predict(texts: list[str]) -> np.ndarray:
        order, answers = np.argsort(list(map(len, texts))), np.zeros((len(texts), len(LABELS)))
        for rows in np.array_split(order, -(-len(texts) // 16)):
            batch = tokenizer([texts[row] for row in rows], padding=True, return_tensors="np")
            answers[rows] = session.run(None, dict(batch))[0]
        return answers > 0

    return predict


def _export(name: str, path: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=len(LABELS), attn_implementation="eager"
    )
    inputs, sample = ["input_ids", "attention_mask"], torch.ones((2, 8), dtype=torch.int64)
    axes = {each: {0: "post", 1: "subword"} for each in inputs}
    whole = path.with_name("whole.onnx")
    torch.onnx.export(
        model.eval(), (sample, sample), whole, input_names=inputs, dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(whole, path)
    whole.unlink()


if __name__ == "__main__":
    models, source, target = map(Path, sys.argv[1:])
    peer = load_fasttext(models)
    with source.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as out:
        while posts := [json.loads(line) for line in islice(lines, 1000)]:
            answers = peer([post["text"] for post in posts]).tolist()
            for post, answer in zip(posts, answers, strict=True):
                out.write(json.dumps(post | dict(zip(LABELS, answer, strict=True))) + "\n")
