"""What `/metrics` counts, and who may read it."""

from prometheus_client.parser import text_string_to_metric_families

from tests.support.model import call


async def test_metrics_count_calls_turns_and_tokens_and_need_the_token(start_hub, model):
    hub = await start_hub()
    model.script(call("exec", command="echo hi"), call("made_up"), "Done.")
    await hub.chat("Go")

    families = text_string_to_metric_families((await hub.http.get("/metrics")).text)

    value = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert value["nodehub_tool_calls_total", "done", "exec"] == 1
    assert value["nodehub_tool_calls_total", "denied", "unknown"] == 1
    assert value["nodehub_turns_total", "main", "done"] == 1
    assert value["nodehub_model_tokens_total", "main", "output", "test/scripted"] == 30
    assert value["nodehub_part_ok", "Broker"] == 1
    assert (await hub.http.get("/metrics", headers={"Authorization": ""})).status_code == 401
