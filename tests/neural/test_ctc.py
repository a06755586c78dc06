from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.text import ALPHABET
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.neural.ctc import decode
from edge_lpr.vision.neural.reader import vote


def steps(*rows):
    """Each row maps characters to probabilities. The rest goes to the blank."""
    table = np.zeros((len(rows), len(ALPHABET) + 1))
    for index, row in enumerate(rows):
        for character, share in row.items():
            table[index, ALPHABET.index(character) + 1] = share
        table[index, 0] = 1 - sum(row.values())
    return table


def settled(characters):
    text, confidences = PlateFormats().settle(characters)
    return text, min(confidences, default=None)


def sure(text):
    return [[(character, 1.0)] for character in text]


@given(st.text("AB1-", min_size=1, max_size=64))
def test_sure_steps_collapse_as_ctc_says(path):
    table = steps(*({} if step == "-" else {step: 0.999} for step in path))
    expected = "".join(step for step, _ in groupby(path) if step != "-")
    assert settled(decode(table, ALPHABET))[0] == expected


def test_a_character_spread_over_two_steps_is_one_sure_character():
    text, confidence = settled(decode(steps({"7": 0.9}, {"7": 0.9}), ALPHABET))
    assert (text, confidence) == ("7", pytest.approx(0.99))


def test_a_weak_gap_leaves_a_doubled_character_in_doubt():
    text, confidence = settled(decode(steps({"1": 1}, {"1": 0.3}, {"1": 1}), ALPHABET))
    assert (text, confidence) == ("11", pytest.approx(0.7))


def test_a_character_that_may_be_missing_lowers_the_confidence():
    text, confidence = settled(decode(steps({"W": 1}, {}, {"1": 0.4}), ALPHABET))
    assert (text, confidence) == ("W", pytest.approx(0.6))


def test_wavering_between_o_and_zero_is_one_character():
    table = steps({"O": 0.6, "0": 0.4}, {"O": 0.3, "0": 0.7})
    assert settled(decode(table, ALPHABET)) == ("0", pytest.approx(1))


def test_looks_outvote_a_wrong_character():
    assert settled(vote([sure("AB8"), sure("ABB"), sure("AB8"), sure("AB8")])) == ("AB8", 0.75)


def test_looks_that_disagree_on_the_length_lower_the_confidence():
    assert settled(vote([sure("W11"), sure("W1"), sure("W1"), sure("W1")])) == ("W1", 0.75)


def test_looks_that_mostly_see_nothing_read_nothing():
    assert vote([sure("A"), [], []]) == []
