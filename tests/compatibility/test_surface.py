"""Today's public surface holds all of each release's."""

import pytest

from tests.compatibility.compare import changed_results, missing_names, narrowed_inputs
from tests.compatibility.surface import Tour, accepted, policy_names
from tests.compatibility.versions import TODAY, recorded


def check(problems):
    assert not problems, "\n".join(["These worked in the release:", *problems])


async def test_commands_config_tools_and_routes_take_all_that_they_took(release, start_hub):
    old = recorded(release, "accepts")

    new = await accepted(TODAY, start_hub, old["configs"])

    check(
        narrowed_inputs(old["inputs"], new["inputs"])
        + missing_names(old["names"], new["names"])
        + new["refused"]
    )


async def test_groups_profiles_and_other_names_reach_the_same_tools(release, start_hub):
    new = await policy_names(await start_hub())

    check(missing_names(recorded(release, "accepts")["policy"], new))


@pytest.mark.slow
async def test_results_keep_their_fields_and_messages_their_topics(
    release, request, hub_process, telegram, bystander
):
    old = recorded(release, "answers")

    new = await Tour(TODAY, request, bystander).take(hub_process, telegram)

    check(
        changed_results(old["results"], new["results"]) + missing_names(old["names"], new["names"])
    )
