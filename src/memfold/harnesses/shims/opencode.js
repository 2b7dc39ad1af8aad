export const Memfold = async ({ directory }) => {
  const run = (event, id, fields) => hook("opencode", event, { session_id: id, cwd: directory, ...fields });
  const started = (id) => {
    const session = sessionOf(id);
    return (session.start ??= run("session-start", id, { source: session.source }));
  };

  return {
    "chat.message": neverThrowing(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      await started(sessionID);
      const notes = await run("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      // As a hidden part of the message, the notes stay in the history and leave the cached system prompt alone.
      const id = `${parts.at(-1).id}m`; // parts are ordered by id
      if (notes) parts.push({ id, sessionID, messageID: message.id, type: "text", text: notes, synthetic: true });
    }),

    // The system prompt is built anew for each request.
    "experimental.chat.system.transform": neverThrowing(async ({ sessionID }, { system }) => {
      const start = sessionID && (await started(sessionID));
      if (start) system.push(start);
    }),

    "experimental.session.compacting": neverThrowing(({ sessionID }) => run("compaction", sessionID)),

    event: neverThrowing(async ({ event: { type, properties } }) => {
      const id = properties.sessionID ?? properties.info?.id;
      if (!sessions.has(id)) return;
      if (type === "session.compacted") sessions.set(id, { source: "compact" });
      if (type === "session.error" && properties.error?.name !== "MessageAbortedError") await run("failure", id);
      if (type === "session.deleted" && sessions.delete(id)) await run("session-end", id);
    }),
  };
};
