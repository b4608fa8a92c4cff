import subprocess
import sys

USED_LATER = """
    ephem tools.automation.spoken_time tools.automation.time_words tools.automation.timing
    tools.home.colours tools.home.confirmation tools.home.mentions tools.home.past
    tools.home.targets tools.home.values hub.features.home_assistant.periods
""".split()


def test_the_start_loads_no_reader_of_times_or_of_requests_to_the_house():
    listing = "import sys, hub.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()

    assert "hub.app" in loaded
    assert not set(loaded) & set(USED_LATER)
