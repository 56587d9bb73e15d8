import json
import math
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.invented import invented_examples

from umore.model import Classifier, UmoreError, storage
from umore.model.text.words import CAPACITY

TEXTS = invented_examples(600).texts


def test_a_result_does_not_depend_on_batch_order_or_thread(classifier):
    whole = classifier.predict(TEXTS)
    assert Classifier.load().predict(TEXTS[::-1])[::-1] == whole
    with ThreadPoolExecutor(3) as pool:
        parts = pool.map(classifier.predict, (TEXTS[at : at + 7] for at in range(0, len(TEXTS), 7)))
    assert [each for part in parts for each in part] == whole
    assert [classifier.predict([text])[0] for text in TEXTS[:50]] == whole[:50]


def test_a_result_survives_the_words_being_forgotten(classifier):
    before = classifier.predict(TEXTS)
    classifier.predict(" ".join(f"p{n}x{m}" for m in range(256)) for n in range(CAPACITY // 200))
    assert classifier.predict(TEXTS) == before


@given(st.lists(st.one_of(st.text(max_size=30), st.sampled_from(TEXTS)), max_size=5))
def test_labels_obey_the_scheme(classifier, texts):
    for each in classifier.predict(texts):
        if each.status == "skipped":
            assert (each.polarity, each.subjective, each.ironic, each.scores) == (None,) * 4
        else:
            assert each.subjective or (each.polarity == "neutral" and not each.ironic)
            assert 0 <= each.scores.negative <= 1


def test_what_cannot_be_classified_is_skipped_not_neutral(classifier):
    texts = ["", "  ", None, math.nan, "@a https://example.org", "Qué desastre de gobierno", "😡😡"]
    assert [each.reason for each in classifier.predict(texts)] == [*["empty"] * 5, "language", None]
    assert classifier.predict(texts[5:], check_language=False)[0].status == "labelled"
    assert classifier.predict([]) == []


@pytest.mark.parametrize(("texts", "message"), [("ciao", "a list"), (["ciao", 42], "Text 1 is 42")])
def test_a_wrong_type_is_named(classifier, texts, message):
    with pytest.raises(TypeError, match=message):
        classifier.predict(texts)


def test_a_long_post_is_flagged(classifier):
    assert [each.truncated for each in classifier.predict(["che bello " * 2500, "ok"])] == [
        True,
        False,
    ]


def test_an_explanation_sums_to_the_score(classifier):
    explained = classifier.predict(["", *TEXTS[:40]], explain=True)[1:]
    for plain, each in zip(classifier.predict(TEXTS[:40]), explained, strict=True):
        assert each.scores == plain.scores
        for label, why in (each.explanation or {}).items():
            log_odds = why.baseline + sum(family.weight for family in why.features)
            assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(
                getattr(each.scores, label), abs=1e-3
            )


def test_an_explanation_points_at_the_telling_word(classifier):
    [each] = classifier.predict(["Il film di ieri era orribile secondo me"], explain=True)
    strongest = each.explanation["negative"].words[0]
    assert (strongest.name, strongest.weight > 0) == ("orribile", True)


def test_serving_imports_no_training_framework():
    script = (
        "import sys; from umore.model import Classifier; Classifier.load().predict(['ciao']);"
        "print([*{'tensorflow', 'keras', 'sklearn', 'gensim', 'torch'} & sys.modules.keys()])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_the_shipped_model_is_small():
    assert sum(path.stat().st_size for path in storage.SHIPPED.iterdir()) <= 30_000_000


def edit_manifest(folder, **changes):
    path = folder / storage.MANIFEST
    manifest = json.loads(path.read_text())
    manifest["settings"] |= changes.pop("settings", {})
    path.write_text(json.dumps(manifest | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / storage.WEIGHTS).write_bytes(b"x"), "damaged: its checksum"),
        (lambda folder: (folder / storage.WEIGHTS).unlink(), "weights.safetensors is missing"),
        (lambda folder: (folder / storage.MANIFEST).write_text("{"), "damaged"),
        (lambda folder: (folder / storage.MANIFEST).write_text("[]"), "damaged"),
        (lambda folder: edit_manifest(folder, settings={"model.language": "en"}), "checksum"),
        (lambda folder: edit_manifest(folder, format=99), "format 99.*Upgrade"),
        (shutil.rmtree, "no model in"),
    ],
)
def test_a_damaged_model_is_refused_with_the_cause(tmp_path, damage, message):
    folder = shutil.copytree(storage.SHIPPED, tmp_path / "copy")
    damage(folder)
    with pytest.raises(UmoreError, match=message):
        Classifier.load(folder)
