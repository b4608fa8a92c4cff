import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.core.bus.events import Events
from hub.core.config.settings import Settings
from hub.core.errors import ConfigError
from hub.core.home import Home
from hub.core.providers import model_list
from hub.core.providers.catalog import Catalog
from hub.core.tasks import Tasks
from tests.support.local_servers import Hosted
from tests.support.model import call


@pytest.fixture
def catalog(tmp_path):
    def make(env="", **providers):
        home = Home(tmp_path)
        home.config.write_text(repr({"models": {"providers": providers}}))
        home.env.write_text(env)
        return Catalog(Settings(home, home.config, Events(Tasks())))

    return make


@pytest.mark.parametrize(
    ("ref", "variable", "kind", "window", "sees"),
    [
        ("anthropic/claude-haiku-4-5", "ANTHROPIC_API_KEY", "anthropic", 200_000, True),
        ("openai/gpt-5.6-terra", "OPENAI_API_KEY", "openai", 1_050_000, True),
        ("openai/o3-mini", "OPENAI_API_KEY", "openai", 200_000, False),
        ("gemini/gemini-3.8-flash", "GOOGLE_API_KEY", "google", 1_000_000, True),
        ("deepseek/deepseek-v4-pro", "DEEPSEEK_API_KEY", "deepseek", 1_000_000, False),
        ("deepseek/deepseek-flash", "DEEPSEEK_API_KEY", "deepseek", 1_000_000, True),
        ("kimi/kimi-k2.6", "MOONSHOT_API_KEY", "moonshot", 262_144, True),
        ("qwen/qwen3.6-plus", "DASHSCOPE_API_KEY", "qwen", 1_000_000, True),
        ("qwen/qwen3-max", "QWEN_API_KEY", "qwen", 262_144, False),
        ("glm/glm-4.7", "ZAI_API_KEY", "zai", 200_000, False),
        ("z.ai/glm-4.6v", "Z_AI_API_KEY", "zai", 128_000, True),
        ("minimax/MiniMax-M2.7", "MINIMAX_API_KEY", "minimax", 204_800, False),
        (
            "openrouter/anthropic/claude-haiku-4.5",
            "OPENROUTER_API_KEY",
            "openrouter",
            200_000,
            True,
        ),
        ("mistral/mistral-large-2512", "MISTRAL_API_KEY", "mistral", 262_144, True),
        ("groq/openai/gpt-oss-120b", "GROQ_API_KEY", "groq", 131_072, False),
        ("grok/grok-4.3", "XAI_API_KEY", "xai", 1_000_000, True),
    ],
)
async def test_a_name_and_a_key_are_enough(catalog, ref, variable, kind, window, sees):
    # With no key, nothing is sent to the provider.
    model = await catalog().look_up(ref)
    keyed = catalog(f"{variable}=the-key").describe(ref).endpoint

    assert (model.endpoint.kind, model.window, model.vision) == (kind, window, sees)
    assert model.endpoint.missing_key
    assert (keyed.api_key, keyed.missing_key) == ("the-key", None)


@pytest.mark.parametrize(
    ("name", "entry", "kind", "api"),
    [
        ("openai", {}, "openai", "openai-responses"),
        ("openai", {"api": "openai-completions"}, "openai", "openai-completions"),
        ("openai", {"baseUrl": "https://proxy.example/v1"}, "openai", "openai-completions"),
        ("minimax", {"baseUrl": "https://api.minimax.io/v1"}, "minimax", "openai-completions"),
        ("work", {"baseUrl": "https://api.moonshot.cn/v1"}, "moonshot", "openai-completions"),
        ("openai", {"baseUrl": "https://api.groq.com/openai/v1"}, "groq", "openai-completions"),
        ("work", {"baseUrl": "https://notopenrouter.ai/v1"}, "custom", "openai-completions"),
        ("work", {"baseUrl": "http://box:11434", "api": "ollama"}, "ollama", "ollama"),
    ],
)
def test_the_address_tells_the_provider_and_its_api(catalog, name, entry, kind, api):
    endpoint = catalog(**{name: entry}).describe(f"{name}/any").endpoint

    assert (endpoint.kind, endpoint.api) == (kind, api)


@pytest.mark.parametrize("path", ["", "/v1beta", "/v1beta/openai/"])
def test_googles_own_api_is_reached_at_its_compatible_address(catalog, path):
    entry = {"baseUrl": f"https://gemini.example{path}", "api": "google-generative-ai"}

    endpoint = catalog(google=entry).describe("gemini/any").endpoint

    assert endpoint.base_url == "https://gemini.example/v1beta/openai"


@pytest.mark.parametrize("url", ["http://", "http://[box/v1", "http://box:port/v1"])
def test_half_an_address_is_refused(catalog, url):
    with pytest.raises(ConfigError, match="write a whole address"):
        catalog(work={"baseUrl": url})


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("openrouter", {"context_length": 70_000, "architecture": {"input_modalities": ["image"]}}),
        ("mistral", {"max_context_length": 70_000, "capabilities": {"vision": True}}),
        ("moonshot", {"context_length": 70_000, "supports_image_in": True}),
        (
            "anthropic",
            {"max_input_tokens": 70_000, "capabilities": {"image_input": {"supported": True}}},
        ),
    ],
)
async def test_a_providers_list_is_believed_and_read_once(catalog, local_server, name, row):
    server = await local_server(Hosted, row=row)
    models = catalog(**{name: {"baseUrl": server.url}})

    await models.look_up(f"{name}/small")
    model = await models.look_up(f"{name}/small")

    assert (model.window, model.vision) == (70_000, True)
    assert server.asked == ["/v1/models"]


_KEYS = ["aliases", "meta", "n_ctx", "context_length", "capabilities", "vision", "owned_by"]
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS), inner),
    max_leaves=5,
)


@settings(max_examples=50)
@given(st.dictionaries(st.sampled_from(_KEYS), _JSON))
def test_an_odd_list_gives_sound_facts_or_none(row):
    listed = [{"id": "small", **row}]

    facts = model_list.facts(listed, "small")

    assert facts.window is None or (type(facts.window) is int and facts.window > 0)
    assert facts.vision is None or type(facts.vision) is bool
    assert model_list.server_of(listed) is None


async def test_a_rule_for_a_provider_holds_under_its_other_names(start_hub, model):
    hub = await start_hub(
        models={"providers": {"google": model.provider()}},
        agents={"defaults": {"model": "gemini/scripted"}},
        tools={"byProvider": {"google": {"deny": ["exec"]}}},
    )
    model.script(call("exec", command="echo $((6 * 7))"))

    await hub.chat("run it")

    assert "read" in model.requests[0].tools and "exec" not in model.requests[0].tools
    assert "42" not in model.requests[-1].last_result


@pytest.mark.parametrize(
    ("ref", "most"),
    [
        ("google/gemini-3.5-flash", 512),
        ("openrouter/openai/gpt-5.6-terra", 128),
        ("openrouter/moonshotai/kimi-k2.6", 128),
        ("openrouter/~z-ai/glm-latest", 128),
        ("openrouter/google/gemini-3.5-flash", 512),
        ("openrouter/anthropic/claude-haiku-4.5", None),
    ],
)
def test_a_makers_limit_on_tools_holds_through_openrouter_too(catalog, ref, most):
    assert catalog().describe(ref).max_tools == most
