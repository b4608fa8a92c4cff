"""The model to measure: its part of the hub's config, and the variables that it needs."""

import ipaddress
import json
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from hub.core.config.loading import parse, read_env, read_text
from hub.core.home import Home

# The hub's proxy leads only to the household's sites, so these must go around it.
_PROVIDER_DOMAINS = (
    "anthropic.com,openai.com,generativelanguage.googleapis.com,deepseek.com,moonshot.ai,"
    "moonshot.cn,kimi.com,aliyuncs.com,z.ai,bigmodel.cn,minimax.io,minimaxi.com,openrouter.ai,"
    "mistral.ai,groq.com,x.ai,ollama.com"
)
_MODEL_VARIABLE = re.compile(r"(?!BRAVE|FIRECRAWL|SEARXNG)\w+_(API_KEY|BASE_URL)|OLLAMA_HOST")


@dataclass
class Model:
    providers: dict = field(default_factory=dict)
    defaults: dict = field(default_factory=dict)
    """For `agents.defaults`."""
    variables: dict = field(default_factory=dict)

    @property
    def name(self):
        chosen = self.defaults.get("model")
        return chosen.get("primary") if isinstance(chosen, dict) else chosen

    def direct_hosts(self):
        """For NO_PROXY. The hub reaches a model on loopback directly in any case."""
        urls = [entry.get("baseUrl") for entry in self.providers.values()]
        urls += [v for name, v in self.variables.items() if name.endswith(("_URL", "_HOST"))]
        hosts = {_host(url) for url in urls if isinstance(url, str)} - {None, "localhost"}
        return ",".join(["127.0.0.1", _PROVIDER_DOMAINS, *sorted(hosts)])


def _host(url):
    return urlsplit(url if "//" in url else f"//{url}").hostname


def _is_local(url):
    try:
        return ipaddress.ip_address(_host(url)).is_private
    except ValueError:
        return _host(url) == "localhost"


def configured(name=None, base_url=None, window=None):
    """The owner's models, with the options laid over them. Their home is only read."""
    home = Home.locate()
    config = parse(read_text(home.config), home.config) if home.config.exists() else {}
    env = {**read_env(home.env), **os.environ}
    agents = config.get("agents", {})
    entries = agents.get("entries") or {entry["id"]: entry for entry in agents.get("list", [])}
    marked = (entry for entry in entries.values() if entry.get("default"))
    agent = next(marked, entries.get("main", next(iter(entries.values()), {})))
    own = agents.get("defaults", {}) | agent
    model = Model(config.get("models", {}).get("providers", {}))
    model.defaults = {key: own[key] for key in ("model", "imageModel") if key in own}
    if name:
        model.defaults = {"model": name}
    provider, _, id = (model.name or "").partition("/")
    if (name or base_url or window) and not id:
        raise ValueError("name the model as --model PROVIDER/ID")
    if base_url:
        model.providers.setdefault(provider, {})["baseUrl"] = base_url
    if window:
        listed = model.providers.setdefault(provider, {}).setdefault("models", [])
        if not any(entry["id"] == id for entry in listed):
            listed.append({"id": id})
        next(entry for entry in listed if entry["id"] == id)["contextWindow"] = window
    proxy = env.get("HTTPS_PROXY") or env.get("https_proxy")
    if proxy and provider and provider not in ("ollama", "llamacpp", "lmstudio", "vllm"):
        entry = model.providers.setdefault(provider, {})
        if not _is_local(str(entry.get("baseUrl", ""))):
            entry.setdefault("proxy", proxy)
    named = set(re.findall(r"\w+", json.dumps([model.providers, model.defaults])))
    model.variables = {
        key: value for key, value in env.items() if key in named or _MODEL_VARIABLE.fullmatch(key)
    }
    return model
