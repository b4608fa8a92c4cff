from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.automation.schedule import Schedule, seconds

BERLIN = ZoneInfo("Europe/Berlin")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp()


def runs(start, count, **fields):
    moment = at(start)
    schedule = Schedule.read(**fields, home=BERLIN, now=moment)
    found = []
    while len(found) < count and (moment := schedule.after(moment, BERLIN)):
        found.append(datetime.fromtimestamp(moment, BERLIN).strftime("%d %H:%M%z")[:-2])
    return found


@pytest.mark.parametrize("cron", ["30 2 * * *", "0 30 2 * * *"])
def test_a_job_in_the_changed_hour_runs_once_each_day(cron):
    assert runs("2027-03-27", 3, cron=cron) == ["27 02:30+01", "28 03:00+02", "29 02:30+02"]
    assert runs("2027-10-30", 3, cron=cron) == ["30 02:30+02", "31 02:30+02", "01 02:30+01"]


@pytest.mark.parametrize("fields", [{"cron": "0 8 * * *"}, {"every": "1d", "at": "08:00"}])
def test_a_morning_job_keeps_its_hour_across_clock_changes(fields):
    assert runs("2027-03-27", 2, **fields) == ["27 08:00+01", "28 08:00+02"]
    assert runs("2027-10-30", 2, **fields) == ["30 08:00+02", "31 08:00+01"]


def test_a_daily_job_that_starts_in_the_skipped_hour_returns_to_its_time():
    assert runs("2027-03-27T12:00", 2, every="1d", at="02:30") == ["28 03:30+02", "29 02:30+02"]


def test_a_restart_in_the_repeated_hour_does_not_repeat_the_job():
    second_time = datetime(2027, 10, 31, 2, 10, fold=1, tzinfo=BERLIN).timestamp()
    assert Schedule(cron="30 2 * * *").after(second_time, BERLIN) == at("2027-11-01T02:30")


def test_an_interval_of_hours_is_elapsed_time():
    assert runs("2027-10-31T01:30", 3, every="1h") == ["31 02:30+02", "31 02:30+01", "31 03:30+01"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-01-05T08:00", "05 08:00+01"),
        ("2027-01-05 08:00", "05 08:00+01"),
        ("2027-01-05T08:00:00Z", "05 09:00+01"),
        (" 8:00 ", "02 08:00+01"),
        ("13:00", "01 13:00+01"),
        ("in 1h 30m", "01 13:30+01"),
        ("20分钟", "01 12:20+01"),
    ],
)
def test_a_one_off_time_is_read_in_the_owners_zone(text, expected):
    assert runs("2027-01-01T12:00", 2, at=text) == [expected]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0 9 * * Sat-Sun", "0 9 * * 6,0"),
        ("0 9 * * fri-MON", "0 9 * * 5,6,0,1"),
        ("0 9 ? * Monday-Friday", "0 9 * * 1-5"),
        ("0 9 * * Tues, Thurs", "0 9 * * 2,4"),
        ("0 22-6/2 * * *", "0 22,0,2,4,6 * * *"),
        ("0 0 1 November-Feb *", "0 0 1 11,12,1,2 *"),
        ("0 */24 * * *", "0 */24 * * *"),
        ("'@Midnight'", "0 0 * * *"),
    ],
)
def test_a_cron_line_is_read_as_people_write_it(written, meant):
    assert Schedule.read(cron=written, home=BERLIN, now=at("2027-01-01")).cron == meant


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"at": "2020-01-01T08:00"}, "in the past; it is now 2027-01-01T12:00"),
        ({"at": "01/02/2027"}, "not a time"),
        ({"at": "8"}, "not a time"),
        ({"every": "30"}, "needs a unit"),
        ({"at": "25:00"}, "not a time"),
        ({"cron": "0 25 * * *"}, "bad hour"),
        ({"cron": "0 8 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 8 * *"}, "number of fields"),
        ({"cron": "0 8 * * *", "tz": "Europe/Berln"}, "not a time zone.*Europe/Berlin"),
        ({"cron": "0 8 * * *", "every": "1h"}, "give one of"),
        ({"every": "0s"}, "at least one second"),
        ({"every": "1 month"}, "not a length of time"),
        ({"every": "99999d"}, "ten years"),
        ({"cron": "0 */36 * * *"}, 'every: "36h"'),
        ({"cron": "*/90 * * * *"}, 'every: "90m"'),
        ({"cron": "0 0 1-31/45 * *"}, 'every: "45d"'),
        ({"cron": "0 0 * * */14"}, 'every: "14d"'),
        ({"cron": "0 0 1 */18 *"}, "longer than a year"),
        ({"cron": "0 24-6 * * *"}, "bad hour"),
        ({"every": "1M"}, "minutes or months"),
        ({"at": "3 M"}, "minutes or months"),
        ({}, "give one of"),
    ],
)
def test_a_schedule_that_cannot_work_names_the_cause(fields, cause):
    with pytest.raises(ValueError, match=cause):
        runs("2027-01-01T12:00", 1, **fields)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    hour=st.integers(0, 23),
    minute=st.integers(0, 59),
    zone=st.sampled_from(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"]),
    day=st.sampled_from(["03-12", "03-26", "04-02", "10-01", "10-29", "11-05"]),
)
def test_a_daily_job_runs_exactly_once_a_day(hour, minute, zone, day):
    zone = ZoneInfo(zone)
    moment = datetime.fromisoformat(f"2027-{day}").replace(tzinfo=zone).timestamp() - 1
    days = []
    for _ in range(5):
        moment = Schedule(cron=f"{minute} {hour} * * *").after(moment, zone)
        days.append(datetime.fromtimestamp(moment, zone).toordinal())
    assert days == list(range(days[0], days[0] + 5))


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.smhd -e分", max_size=20))
def test_any_length_of_time_is_read_or_explained(text):
    try:
        assert seconds(text) >= 0
    except ValueError as error:
        assert "length of time" in str(error) or "ten years" in str(error)
