import pytest

from referee.model.moments import parse_moment


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2027-03-01 17:00 Europe/Berlin", "2027-03-01T17:00:00+01:00"),
        ("2027-7-1  5:00 pm america/new york", "2027-07-01T17:00:00-04:00"),
        ("2027-03-01T17:00:30Z", "2027-03-01T17:00:30+00:00"),
        ("2027-03-01T17:00:00+01:00", "2027-03-01T17:00:00+01:00"),
        ("2027-03-01 12:00 AM UTC+5:30", "2027-03-01T00:00:00+05:30"),
        ("2027-03-01 17:00 -0800", "2027-03-01T17:00:00-08:00"),
        ("2027-02-28 24:00 AoE", "2027-03-01T00:00:00-12:00"),
    ],
)
def test_a_moment_is_read_as_it_was_meant(written, meant):
    assert parse_moment(written).isoformat() == meant


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("2027-03-01", "expected a date, a time and a zone"),
        ("01/03/2027 17:00 UTC", "expected a date, a time and a zone"),
        ("2027-03-01 17:00", "expected a zone"),
        ("2027-07-01 17:00 EST", "expected a zone"),
        ("2027-02-30 17:00 UTC", "no such day"),
        ("2027-03-01 24:01 UTC", "no such day or time"),
        ("2027-03-28 02:30 Europe/Berlin", "clocks change"),
        ("2027-10-31 02:30 Europe/Berlin", "clocks change"),
    ],
)
def test_a_moment_that_is_in_doubt_is_refused(written, words):
    with pytest.raises(ValueError, match=words):
        parse_moment(written)
