import pytest
from hypothesis import given
from hypothesis import strategies as st

from umore.lexicon_builder.seeds import Seeds, parse_seeds, shipped_seeds
from umore.model.errors import UmoreError


def test_two_hundred_of_each_side_ship():
    seeds = shipped_seeds()
    assert (len(seeds.positive), len(seeds.negative)) == (200, 200)
    assert "#gioia" in seeds.positive
    assert "#vergogna" in seeds.negative


@pytest.mark.parametrize(
    "text",
    [
        "positive\t#felicità\nnegative\t:(\n",
        "Positive , #FELICITÀ\r\n\r\n,\r\nNEG,:-(\r\n",
        'I miei semi\npolarity;seed\n"positivo";"#felicita\u0300";\n"negativo";":("\n',
        "# a comment\n#felicità positive\n:(   negative\n#felicità\tpositive",
    ],
)
def test_a_file_as_people_type_it(text):
    assert parse_seeds(text, "seeds") == Seeds(("#felicità",), (":(",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("positive\t#a\nneutral\tb", "seeds:2: cannot read"),
        ("postive\t#a\nnegative\tb", "seeds:1: cannot read"),
        ("positive\tdue parole", "seeds:1: 'due parole' cannot be a seed"),
        ("positive\t@anna", "cannot be a seed"),
        ("positive\t#a\nnegative\t#A", "seeds:2: #A is both"),
        ("positive\t#a", "no negative seed"),
        ("", "no positive seed"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    with pytest.raises(UmoreError, match=message):
        parse_seeds(text, "seeds")


@given(st.lists(st.tuples(st.sampled_from(["positive\t", "neg,", ""]), st.text(max_size=6))))
def test_any_text_gives_seeds_or_a_message(lines):
    try:
        seeds = parse_seeds("\n".join(map("".join, lines)), "seeds")
    except UmoreError as error:
        assert str(error).startswith("seeds")
    else:
        assert set(seeds.positive).isdisjoint(seeds.negative)
