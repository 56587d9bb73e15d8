import json
import shutil
import subprocess

import pytest
from support.broker import wait_for
from support.broker_verifier import client_config, feed, posts


def test_labels_equal_the_classifiers_and_a_stop_commits(broker, processes, verifier, classifier):
    sent = posts(3000)
    feed(broker, [*sent[:500], sent[500:1500], sent[1500:]])
    worker = processes.umore("worker")
    verifier.expect(sent)
    assert worker.get("/healthz")[0] == worker.get("/readyz")[0] == 200
    assert "umore_" in worker.get("/metrics")[1]
    assert worker.terminate() == 0
    assert verifier.uncommitted() == 0
    assert verifier.repeats == 0
    for post, expected in zip(sent, classifier.predict([p["text"] for p in sent]), strict=True):
        label = verifier.label(post["id"])
        assert (label["polarity"], label["scores"]["ironic"]) == (
            expected.polarity,
            expected.scores.ironic,
        )


def test_bad_records_become_dead_letters_and_block_nothing(broker, processes, verifier):
    bad = [
        b"{bad",
        None,
        b"null",
        b"[]",
        b'{"id": "a", "text": 7}',
        b'{"id": "b", "text": "perch\xe9"}',
        b'{"id": "c", "text": "x", "more": ' + b"[" * 50_000 + b"]" * 50_000 + b"}",
        json.dumps({"id": "d", "text": "a" * 500_000}).encode(),
    ]
    good = posts(3)
    feed(broker, [*bad, [good[0], {"id": "e"}, good[1]], good[2]], partition=0)
    feed(broker, posts(1, 9), partition=0, headers={"umore-schema": "2"})
    processes.umore("worker")
    verifier.expect(good)
    wait_for(lambda: verifier.uncommitted() == 0 and len(verifier.dead_letters) == len(bad) + 2)
    letters = {each["origin"].partition("/0@")[2]: each for each in verifier.dead_letters}
    assert [letters[str(offset)]["raw"] for offset in range(len(bad))] == [b or b"" for b in bad]
    assert letters["8[1]"]["raw"] == b'{"id": "e"}'
    assert letters["10"]["reason"] == "version"
    assert all(letter["detail"] for letter in letters.values())


def test_a_deletion_wins_in_any_order_and_over_a_restart(broker, processes, verifier):
    labelled, early, repeated, later, kept = posts(5)

    def deletion(post):
        return {"id": post["id"], "deleted": True}

    worker = processes.umore("worker")
    feed(broker, [labelled])
    assert verifier.label(labelled["id"])
    feed(broker, [deletion(labelled), deletion(early), early, deletion(later)])
    feed(broker, [[repeated, deletion(repeated), repeated]])
    wait_for(lambda: verifier.uncommitted() == 0)
    assert worker.terminate() == 0
    processes.umore("worker")
    feed(broker, [later, kept], partition=0)
    assert verifier.label(kept["id"])
    wait_for(lambda: len(verifier.history[later["id"]]) == 2)
    assert [verifier.label(p["id"]) for p in (labelled, early, repeated, later)] == [None] * 4
    assert not any(verifier.history[early["id"]] + verifier.history[later["id"]])


@pytest.mark.skipif(not shutil.which("kcat"), reason="needs kcat")
def test_records_written_by_kcat_are_labelled(broker, processes, verifier):
    codecs = ["none", "gzip", "snappy", "lz4", "zstd"]
    sent = [post | {"text": post["text"] * 20} for post in posts(len(codecs))]
    options = [f"-X{key}={value}" for key, value in client_config(broker).items()]
    for post, codec in zip(sent, codecs, strict=True):
        command = [
            "kcat",
            "-P",
            *options,
            "-t",
            f"{broker.prefix}.posts",
            f"-Xcompression.codec={codec}",
        ]
        subprocess.run(command, input=json.dumps(post), text=True, check=True, timeout=60)
    processes.umore("worker")
    verifier.expect(sent)


RAISES_ON_ONE_POST = """
from umore.model.classifier import Classifier
classify = Classifier.classify
def fragile(self, texts, *rest, **options):
    if any("numero 7!" in text for text in texts):
        raise ValueError("scripted")
    return classify(self, texts, *rest, **options)
Classifier.classify = fragile
"""


def test_a_post_that_makes_the_model_raise_can_be_listed_and_sent_again(
    broker, processes, verifier, umore
):
    sent = posts(20)
    feed(broker, [sent, b"\x1b[2J\xff"], partition=0)
    fragile = processes.umore("worker", sabotage=RAISES_ON_ONE_POST)
    verifier.expect(sent[:7] + sent[8:])
    wait_for(lambda: verifier.uncommitted() == 0)
    assert fragile.terminate() == 0
    processes.umore("worker")

    listed = umore("dead-letters", "list", "--json", "--reason", "model", env=broker.env)
    (letter,) = map(json.loads, listed.stdout.splitlines())
    assert letter["origin"] == f"{broker.prefix}.posts/0@0"
    assert json.loads(letter["value"]) == sent[7]
    assert "scripted" in letter["detail"]

    assert umore("dead-letters", "resend", letter["key"], env=broker.env).returncode == 0
    verifier.expect(sent)
    left = umore("dead-letters", "list", env=broker.env).stdout
    assert "encoding" in left
    assert "scripted" not in left
    assert "\x1b" not in left
