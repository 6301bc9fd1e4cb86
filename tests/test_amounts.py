import pytest

from effortdb.messages.amounts import Unit


@pytest.mark.parametrize(
    ("unit", "amount", "words"),
    [
        ("seconds", 22717.99, "6.3 h"),
        ("seconds", 435, "7 min"),
        ("minutes", 5994, "100 h"),
        ("person-hours", 22717.99, "22,700 h"),
        ("person-months", 24.6, "25 person-months"),
        ("", 0, "0"),
        ("", -1234.5, "-1,230"),
        ("", 3e40, "3e+40"),
    ],
)
def test_amounts_are_rounded_and_times_are_in_hours(unit, amount, words):
    assert Unit.of(unit).amount(amount) == words
