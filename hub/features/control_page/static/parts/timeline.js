// Merges a session's transcript, the hub's messages to it and unsent turns into one ordered list.
// Each item has a `key` that changes whenever it must be drawn again.

function fromTranscript(entries, replies, waiting) {
  const results = new Map(entries.map((entry) => [entry.answers, entry]));
  return entries.flatMap((entry) => {
    const { at, turn, text, files } = entry;
    if (entry.role === "user") return [{ kind: "user", key: `entry:${entry.id}`, at, text, files }];
    if (entry.role === "tool") return [];
    // The delivered reply stands for the model's last words: it may add a remark to them.
    const repeated = !entry.calls.length && replies.has(turn);
    const words = text && !repeated ? [{ kind: "reply", key: `entry:${entry.id}`, at, text, files }] : [];
    const calls = entry.calls.map((call) => {
      const result = results.get(call.call);
      const state = result ? (result.failed ? "failed" : "done") : waiting.includes(call.call) ? "waiting" : "running";
      return { kind: "tool", key: `${call.call}:${state}`, at, state, ...call, text: result?.text, files: result?.files ?? [] };
    });
    return [...words, ...calls];
  });
}

export function timeline({ entries, messages, approvals, waiting, sent }) {
  const replies = new Map(messages.filter(({ kind }) => kind === "reply").map((reply) => [reply.turn, reply]));
  const shown = new Set(entries.flatMap(({ files }) => files.map(({ path }) => path)));
  const stored = new Set(entries.map(({ turn }) => turn));
  // A slash command never enters the transcript, and a queued message has not yet.
  const unstored = sent
    .filter(({ turn }) => !stored.has(turn))
    .map((said) => ({ ...said, kind: "user", key: `sent:${said.turn}`, at: replies.get(said.turn)?.at ?? Infinity }));
  const delivered = messages
    .filter(({ approvalId }) => !approvalId)
    .map((message) => ({
      ...message,
      kind: message.kind === "reply" ? "reply" : "notice",
      key: `message:${message.id}`,
      files: message.files.filter(({ path }) => !shown.has(path)),
    }));
  const requests = approvals.map((approval) => ({ kind: "approval", key: `approval:${approval.id}`, approval }));
  const items = [...fromTranscript(entries, replies, waiting), ...unstored, ...delivered];
  return [...items.sort((a, b) => a.at - b.at || 0), ...requests];
}
