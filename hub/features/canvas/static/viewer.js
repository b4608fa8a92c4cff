// Holds the link to the hub. The agent's content runs in a frame below, and never sees the token.
const base = location.pathname.replace(/\/$/, "");
// The hub puts the script that defines these two ahead of this one.
const t = (key) => textIn(chooseLanguage(), key);
const notice = document.getElementById("notice");
let frame, ready, version, applied, fading;

function say(text, briefly) {
  clearTimeout(fading);
  notice.textContent = text;
  if (briefly) fading = setTimeout(() => say(""), 2500);
}

async function post(path, body) {
  const reply = await fetch(`${base}/${path}`, { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(reply.statusText);
}

function show(state) {
  document.title = state.title;
  say(state.visible ? "" : t("hidden"));
  if (!state.visible || state.version !== version) {
    frame?.remove();
    frame = version = undefined;
  }
  if (!state.visible) return;
  if (!frame) {
    const fresh = document.createElement("iframe");
    fresh.sandbox = "allow-scripts allow-forms";
    fresh.title = state.title;
    fresh.src = state.content;
    ready = new Promise((resolve) => (fresh.onload = () => resolve(fresh)));
    [frame, version, applied] = [fresh, state.version, new Set()];
    document.body.append(fresh);
  }
  state.scripts.forEach((script) => run(script, false));
}

async function run({ id, source }, answer) {
  if (!frame || applied.has(id)) return;
  applied.add(id);
  (await ready).contentWindow?.postMessage({ id, source, answer }, "*");
}

addEventListener("message", ({ source, data }) => {
  if (!frame || source !== frame.contentWindow) return;
  if (data.result) post("result", data.result).catch(() => {});
  // Only a person's touch may start a turn; the content's own script may not.
  if (data.tap && (navigator.userActivation?.isActive ?? true)) {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    post("tap", { ...data.tap, id }).then(
      () => say(t("sent"), true),
      () => say(t("failed"), true),
    );
  }
});

function connect() {
  const events = new EventSource(`${base}/events`);
  events.onmessage = ({ data }) => {
    const update = JSON.parse(data);
    if (update.script) run(update.script, true);
    else show(update);
  };
  events.onerror = () => {
    say(t("offline"));
    events.close();
    setTimeout(connect, 2000);
  };
}
connect();
