import tracemalloc
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.boards import NIGHT, result

from umore.model.predictions import POLARITIES
from umore.stream.board.board import Board, Limits
from umore.stream.board.kinds import Filter
from umore.stream.board.topics import topics_of
from umore.stream.board.views import Period

SMALL = Limits(recent_bytes=300_000, sample_bytes=100_000, deletions=100, cells=8000, topics=400)


def board_of(*results, **options):
    board = Board(**options)
    board.add(results)
    return board


def view(board, period=None, **chosen):
    return board.view(Filter(**chosen), period or Period())


def listed(board, start=0, end=2**33, polarity=None, **chosen):
    return [post.id for post in board.posts(Filter(**chosen), start, end, polarity, 1000)]


def topics(*texts):
    found = topics_of(list(texts), [()] * len(texts))
    names = list(found.names)
    return sorted(
        (row, names[number]) for row, number in zip(found.rows, found.numbers, strict=True)
    )


def test_neutral_mixed_and_unclassified_stay_apart():
    polarities = ["positive"] * 3 + ["negative", "mixed", "neutral", "neutral", "neutral", None]
    board = board_of(*(result(number, 0, each) for number, each in enumerate(polarities)))
    totals = view(board).totals
    assert [totals[name] for name in ("posts", "neutral", "mixed", "skipped")] == [8, 3, 1, 1]
    assert totals["mood"] == 0.25
    assert "8" not in listed(board)


def test_few_posts_give_a_wide_interval():
    few, many = (view(board_of(*map(result, range(count)))).totals for count in (2, 2000))
    assert few["mood_low"] < 0 < few["mood"] == few["mood_high"] == 1
    assert many["mood_low"] > 0.99


def test_the_series_follows_the_posts_own_time_and_shows_gaps():
    shown = view(board_of(result(1, 3000, "negative"), result(2, 0)))
    moods = shown.series["mood"]
    assert shown.start == NIGHT
    assert (moods[0], moods[-1], set(moods[1:-1])) == (1, -1, {None})


@pytest.mark.parametrize("spelling", [None, "ieri", "0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z"])
def test_a_post_with_no_usable_time_counts_at_its_arrival(spelling):
    board = board_of(result(1, created_at=spelling), clock=lambda: NIGHT + 7)
    assert view(board).series["time"] == [NIGHT + 7]


def test_stray_dates_do_not_squeeze_the_night():
    strays = [result("old", -(10**8)), result("future", 10**8)]
    shown = view(board_of(*strays, *(result(second, second) for second in range(600))))
    assert (shown.start, shown.end, shown.outside) == (NIGHT, NIGHT + 600, 2)


def test_the_first_posts_after_a_long_silence_are_shown():
    board = board_of(*(result(number, number % 60) for number in range(1000)))
    view(board)
    board.add([result("new", 86_400)])
    assert view(board).outside == 0
    assert view(board, Period(last=900)).totals["posts"] == 1


def test_a_live_stream_that_stops_leaves_a_gap_up_to_the_present():
    now = [NIGHT + 5]
    board = board_of(result(1), clock=lambda: now[0])
    now[0] += 3000
    assert board.view(Filter(), Period(), running=True).end >= now[0]
    assert view(board).end == NIGHT + 1


def test_filters():
    board = board_of(
        result("tagged", tags=("voto",)),
        result("retweet", text="#Voto", retweet=True),
        result("ironic", 0, "negative", "#VOTO", ironic=True),
    )
    for chosen, ids in [
        ({"topic": "voto"}, {"tagged"}),
        ({"topic": "#vOto"}, {"retweet", "ironic"}),
        ({"topic": "#voto", "retweets": False}, {"ironic"}),
        ({"irony": "only"}, {"ironic"}),
        ({"irony": "without"}, {"tagged", "retweet"}),
        ({"topic": "#assente"}, set()),
    ]:
        assert set(listed(board, **chosen)) == ids
        assert view(board, **chosen).totals["posts"] == len(ids)
    assert listed(board, polarity="negative") == ["ironic"]
    assert view(board).tags == ["voto"]


def test_what_is_a_hashtag():
    assert topics(
        "#Felicità #felicita\u0300!", "https://example.org/p#a a/#b &#39; #1", "(#x_1)"
    ) == [
        (0, "#felicità"),
        (2, "#x_1"),
    ]
    assert topics("a " * 5000 + "#fine", "#\0 #dopo") == [(0, "#fine"), (1, "#dopo")]


@given(st.lists(st.text("#aÀ1 /\0\n", max_size=12), max_size=6))
def test_a_post_has_the_same_hashtags_in_any_batch(texts):
    alone = [(row, name) for row, text in enumerate(texts) for _, name in topics(text)]
    assert topics(*texts) == alone


def test_top_and_rising_hashtags():
    steady = [result(second, second, text="#voto") for second in range(200)]
    late = [result(f"late{n}", 195, "negative", "#brogli") for n in range(12)]
    shown = view(board_of(*steady, *late))
    assert [(each["name"], each["posts"], each["mood"]) for each in shown.top] == [
        ("#voto", 200, 1),
        ("#brogli", 12, -1),
    ]
    assert [(each["name"], each["growth"]) for each in shown.rising] == [("#brogli", None)]


def test_an_edit_replaces_the_earlier_versions():
    board = board_of(result(10))
    view(board)
    board.add([result(11, 5, "negative", edit_of="10")])
    board.add([result(12, 9, "mixed", edit_of="10"), result(10), result(11, edit_of="10")])
    assert (listed(board), view(board).totals["posts"]) == (["12"], 1)
    board.add([], ["10"])
    assert (listed(board), view(board).everything) == ([], 0)


def numbered(number):
    return result(number, number * 7, POLARITIES[number % 4], f"#t{number % 3} #tutti")


numbers = st.lists(st.integers(0, 30), max_size=10)


@given(st.lists(st.tuples(numbers, numbers, st.booleans()), max_size=8))
def test_each_post_counts_once_until_it_is_deleted(steps):
    board, seen, deleted = Board(), set(), set()
    for added, gone, look in steps:
        board.add(list(map(numbered, added)), list(map(str, gone)))
        seen.update(added)
        deleted.update(gone)
        if look:
            view(board)
    alive, shown = seen - deleted, view(board)
    assert listed(board) == [str(number) for number in sorted(alive, reverse=True)]
    assert [shown.totals[name] for name in POLARITIES] == [
        sum(number % 4 == index for number in alive) for index in range(4)
    ]
    expected = Counter(name for number in alive for name in (f"#t{number % 3}", "#tutti"))
    assert {each["name"]: each["posts"] for each in shown.top} == expected


def long_night(board, numbers):
    """A post every two seconds, each with a hashtag of its own."""
    for first in numbers[::500]:
        board.add(
            [
                result(n, 2 * n, POLARITIES[n % 3], f"#voto #solo{n}")
                for n in range(first, first + 500)
            ]
        )


def test_a_long_night_keeps_exact_counts_and_posts_from_every_hour():
    board = Board(SMALL)
    long_night(board, range(18_000))
    for topic in ("", "#voto"):
        shown = view(board, topic=topic)
        assert set(shown.series["posts"]) == {shown.step // 2}
        assert shown.totals["posts"] == 18_000
    assert view(board, Period(last=600)).step <= 60 < shown.step
    for hour in range(NIGHT, NIGHT + 36_000, 3600):
        assert len(listed(board, hour, hour + 3600)) > 5

    sampled = listed(board, NIGHT, NIGHT + 3600)[0]
    board.add([], [sampled])
    assert sampled not in listed(board, NIGHT, NIGHT + 3600)
    zoomed = view(board, Period(start=NIGHT, end=NIGHT + 3600))
    assert sum(zoomed.series["posts"]) == zoomed.totals["posts"] == 1799


def test_memory_is_flat():
    board = Board(SMALL)
    tracemalloc.start()
    long_night(board, range(4000))
    before = tracemalloc.get_traced_memory()[0]
    long_night(board, range(4000, 14_000))
    board.add([], [f"never{number}" for number in range(20_000)])
    after = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert after - before < 500_000


def test_long_posts_count_against_memory_by_their_length():
    board = board_of(*(result(n, text="parola " * 4000) for n in range(900)), limits=SMALL)
    assert view(board).totals["posts"] == 900
    assert len(listed(board)) < 10
