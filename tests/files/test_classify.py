import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from support.files import json_lines, saved

PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def results(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def start(tmp_path):
    started = []

    def run(*arguments, **streams):
        command = [sys.executable, "-m", "umore.cli", "classify", *map(str, arguments)]
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, **PIPES | streams))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def test_texts_get_pythons_own_labels(umore, classifier):
    texts = ["Che bello!", "Pessima giunta &amp; co."]
    done = umore("classify", "--text", texts[0], "--text", texts[1], "--explain", "--lexicon", "0")
    assert (done.returncode, done.stderr) == (0, "")
    for row, prediction in zip(results(done.stdout), classifier.predict(texts), strict=True):
        assert row["scores"]["positive"] == prediction.scores.positive
        assert row["explanation"]["positive"]["words"] and row["lexicon"] == "0"


def test_stdin_to_stdout_with_every_row_accounted_for(umore, tmp_path):
    rows = [
        {"id": 1874000000000000123, "text": "Che bello", "lang": "it-IT"},
        {"id": 2, "text": "Qué desastre de gobierno", "lang": "es"},
        {"id": 2, "text": "Qué desastre de gobierno", "lang": "es"},
        {"id": 3, "text": "https://example.org/a"},
        {"id": 4, "text": None},
        {"id": 5, "text": "😡😡", "lang": "und"},
        {"id": 6, "text": "che lungo " * 2500},
        {"id": 5, "deleted": True},
    ]
    done = umore("classify", "-", stdin=json_lines(*rows))
    assert [(row["id"], row.get("reason", row["status"])) for row in results(done.stdout)] == [
        ("1874000000000000123", "labelled"),
        ("2", "language"),
        ("3", "empty"),
        ("5", "labelled"),
        ("6", "labelled"),
        ("5", "deleted"),
    ]
    assert "8 read = 3 labelled + 3 skipped + 1 duplicate + 1 rejected" in done.stderr
    [rejected] = results((tmp_path / ".umore/rejected.jsonl").read_text())
    assert (rejected["origin"], json.loads(rejected["row"])) == ("stdin:5", rows[4])


def test_an_unusable_file_fails_the_run_after_the_others_are_labelled(umore, tmp_path):
    saved(tmp_path, '{"numero": 1, "opinione": "ciao"}\n', "a.jsonl")
    saved(tmp_path, "This is what you have to do with the thing\n", "b.txt")
    done = umore("classify", ".", "--no-language-check")
    assert done.returncode == 1 and results(done.stdout)[0]["status"] == "labelled"
    assert "a.jsonl has no usable row. Fields seen: 'numero', 'opinione'" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["posts.csv", "-o", "link.csv"], "is one of the inputs"),
        (["Che bello"], "use --text"),
        (["posts.csv", "--encoding", "klingon"], "--encoding klingon is unknown"),
        ([], "Give FILES"),
    ],
)
def test_mistakes_get_a_message(umore, tmp_path, arguments, message):
    (tmp_path / "link.csv").symlink_to(saved(tmp_path, "text\nciao\n", "posts.csv"))
    done = umore("classify", *arguments)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "posts.csv").read_text() == "text\nciao\n"


def test_a_pipe_is_answered_line_by_line_and_may_be_closed(start):
    process = start("-", "--jobs", "2")
    for text in ("Che bello", "Che brutto"):
        process.stdin.write(f"{text}\n".encode())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["text"] == text
    process.stdout.close()
    process.stdin.write(b"Ancora\n")
    process.stdin.flush()
    assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_run_resumes_after_a_kill_and_a_stop_and_shows_progress(start, tmp_path):
    count, output = 100_000, tmp_path / "out.jsonl"
    saved(tmp_path, json_lines(*({"id": n, "text": f"che bello {n}"} for n in range(count))))
    arguments, size = ("posts", "-o", output, "--jobs", "2"), 0
    for stop in (signal.SIGKILL, signal.SIGTERM):
        process = start(*arguments)
        while not (output.exists() and output.stat().st_size > size + 2_000_000):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(stop)
        assert process.wait() != 0
        size = output.stat().st_size
    assert b"Give the same command to go on" in process.stderr.read()

    screen, terminal = pty.openpty()
    process, shown = start(*arguments, stderr=terminal), b""
    os.close(terminal)
    with suppress(OSError):  # How Linux reports the end of a terminal's output.
        while more := os.read(screen, 65536):
            shown += more
    os.close(screen)
    assert process.wait() == 0
    assert [row["id"] for row in results(output.read_text())] == [str(n) for n in range(count)]
    for words in (b"Resuming", b"a second", b"left", b"100,000 read = 100,000 labelled"):
        assert words in shown
