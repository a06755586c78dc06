import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.errors import SettingError
from edge_lpr.text import ALPHABET
from edge_lpr.vision.formats import CONFIDENT, PlateFormats
from edge_lpr.vision.patterns import region_names

MALAYSIA = PlateFormats("my")


def reading(*parts):
    """Strings are sure characters; a dict is one position's choices."""
    positions = []
    for part in parts:
        if isinstance(part, str):
            positions += [[(character, 0.999)] for character in part]
        else:
            positions.append(sorted(part.items(), key=lambda choice: -choice[1]))
    return positions


@pytest.mark.parametrize(
    ("region", "good", "bad"),
    [
        (
            "my",
            "W1 WXY1234 WA1234B KV12A QAA1234X SAB99K LA7 HWD5312 ZA1234 1234DC EV88 VIP1 GOLD7 "
            "PUTRAJAYA9999 1M4U2 LIMO4521W",
            "WXY0123 WXY12345 WIX123 BOA12 JRT123A 1234 WXY WXYZ123",
        ),
        ("sg", "SBS3229P E23H SBA1234G", "SBS3229A SBS3229 SBS03229P"),
        ("uk", "BD51SMR A123BCD ABC123D AIZ1234", "BD5ISMR BI51SMR BD51SM"),
        ("GB", "BD51SMR", "BD51"),
        ("br", "ABC1234 ABC1D23", "AB12345 ABC12D3"),
        ("my, sg", "WXY1234 E23H", "BD51SMR"),
    ],
)
def test_each_region_knows_its_plates(region, good, bad):
    formats = PlateFormats(region)
    assert [text for text in good.split() if not formats.matches(text)] == []
    assert [text for text in bad.split() if formats.matches(text)] == []


def test_a_format_settles_a_look_alike_and_raises_its_confidence():
    doubtful = reading("WXY", {"I": 0.6, "1": 0.4}, "234")
    assert PlateFormats().settle(doubtful) == ("WXYI234", (*[0.999] * 3, 0.6, *[0.999] * 3))
    text, confidences = MALAYSIA.settle(doubtful)
    assert text == "WXY1234"
    assert 0.9 < min(confidences) < 0.99


def test_a_rival_that_also_fits_keeps_its_doubt():
    text, confidences = MALAYSIA.settle(reading("WXY12", {"3": 0.6, "8": 0.4}, "4"))
    assert (text, min(confidences)) == ("WXY1234", pytest.approx(0.6))


def test_doubt_that_the_reader_gave_to_no_rival_remains():
    _, confidences = MALAYSIA.settle(reading("WXY12", {"3": 0.4, "B": 0.1}, "4"))
    assert 0.4 < min(confidences) <= 0.5


def test_the_check_letter_settles_a_digit():
    assert PlateFormats("sg").settle(reading("SBS32", {"7": 0.7, "2": 0.3}, "9P"))[0] == "SBS3229P"


def test_two_readings_that_each_pass_the_check_stay_in_doubt():
    singapore = PlateFormats("sg")
    assert singapore.matches("SBS3228S")
    _, confidences = singapore.settle(reading("SBS322", {"9": 0.5, "8": 0.5}, {"P": 0.5, "S": 0.5}))
    assert min(confidences) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (("V", {"I": 0.6, "1": 0.4}, "P1"), "VIP1"),
        (("G", {"O": 0.5, "D": 0.3, "0": 0.2}, "LD7"), "GOLD7"),
        (("AB12", {"S": 0.951, "5": 0.049}, "4"), "AB12S4"),
    ],
)
def test_special_and_confident_readings_survive(parts, text):
    assert MALAYSIA.settle(reading(*parts))[0] == text


def test_a_foreign_plate_keeps_its_own_confidence():
    foreign = reading("AB12", {"S": 0.951, "5": 0.049}, "4")
    assert MALAYSIA.settle(foreign) == PlateFormats().settle(foreign)


@pytest.mark.parametrize("formats", [PlateFormats(), MALAYSIA])
def test_o_and_zero_are_pooled(formats):
    text, confidences = formats.settle(reading("WXY1", {"D": 0.4, "0": 0.31, "O": 0.29}, "34"))
    assert text == "WXY1034"
    assert min(confidences) >= 0.6


def test_a_format_spells_o_and_zero_freely():
    assert MALAYSIA.settle(reading("WXY1OO4")) == ("WXY1004", (0.999,) * 7)
    assert MALAYSIA.settle(reading("G0LD1O"))[0] == "GOLD10"
    assert MALAYSIA.settle(reading("AY09O34X"))[0] == "AY09O34X"


@pytest.mark.parametrize("formats", [PlateFormats(), MALAYSIA])
def test_a_possible_missed_character_lowers_a_neighbour(formats):
    gap = {"": 0.7, "4": 0.3}
    assert formats.settle(reading("WX12", gap)) == ("WX12", pytest.approx((*[0.999] * 3, 0.7)))
    assert formats.settle(reading({"": 0.7, "B": 0.3}, "W1"))[1][0] == pytest.approx(0.7)
    assert formats.settle(reading({"": 0.99})) == formats.settle([]) == ("", ())


def test_a_format_drops_a_doubtful_fifth_digit():
    assert MALAYSIA.settle(reading("WXY1234", {"1": 0.6, "": 0.4}))[0] == "WXY1234"


@pytest.mark.parametrize("pattern", ["@@@####", "@@@-####", "@{3} #{4}", r"[a-z]{3}\d+"])
def test_patterns_as_people_type_them(pattern):
    formats = PlateFormats(patterns=[pattern])
    assert formats.settle(reading("AB", {"8": 0.6, "B": 0.4}, "1234"))[0] == "ABB1234"
    assert not formats.matches("AB1234")


def test_bad_settings_are_named():
    with pytest.raises(SettingError, match=f"'mars'.*{', '.join(region_names())}"):
        PlateFormats("mars")
    with pytest.raises(SettingError, match=r"'\[A-' is not valid"):
        PlateFormats(patterns=["[A-"])
    with pytest.raises(SettingError, match="empty"):
        PlateFormats(patterns=[" "])


@st.composite
def choices(draw):
    characters = draw(st.lists(st.sampled_from(["", *"WBI1O08S5"]), min_size=1, unique=True))
    weights = [draw(st.floats(0.01, 1)) ** 6 for _ in characters]
    shares = sorted((weight / sum(weights) for weight in weights), reverse=True)
    return list(zip(characters, shares, strict=True))


@given(st.lists(choices(), max_size=10), st.sampled_from([None, *region_names()]))
def test_any_reading_settles_and_changes_only_into_a_format(positions, region):
    formats = PlateFormats(region)
    text, confidences = formats.settle(positions)
    assert len(text) == len(confidences)
    assert all(0 < confidence <= 1 for confidence in confidences)
    assert text == PlateFormats().settle(positions)[0] or formats.matches(text)


@given(st.lists(st.tuples(*[st.sampled_from(ALPHABET)] * 2), max_size=8))
def test_a_confident_reading_is_never_overridden(pairs):
    positions = [[(first, CONFIDENT), (rival, 1 - CONFIDENT)] for first, rival in pairs]
    expected = "".join(first for first, _ in pairs)
    assert MALAYSIA.settle(positions)[0].replace("O", "0") == expected.replace("O", "0")
