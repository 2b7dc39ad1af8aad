// A session's key tells its kind. The main session is private unless the settings send groups there too.
function chatType(sessionKey, config) {
  const route = (sessionKey ?? "").split(":").slice(2);
  if (route.includes("group") || route.includes("channel")) return "group";
  if (route.includes("direct") || route.includes("dm")) return "direct";
  if (route.join(":") !== (config?.session?.mainKey ?? "main") || !config) return undefined;
  const scopes = [config, ...(config.bindings ?? [])].map((each) => each.session);
  return scopes.some((each) => each?.groupScope === "main" || each?.scope === "global") ? undefined : "direct";
}

export default {
  id: "memfold",
  name: "memfold",
  description: "Long-term memory, kept as plain Markdown.",

  register(api) {
    const on = (name, handler) => api.on(name, neverThrowing(handler));
    const idOf = (context) => context.sessionId ?? context.sessionKey;
    const run = (event, context, fields) => {
      // Not every event names the workspace, and the gateway's own folder would lead to the wrong store.
      const cwd = (sessionOf(idOf(context)).cwd ??= context.workspaceDir);
      const chat_type = chatType(context.sessionKey, api.config);
      return cwd ? hook("openclaw", event, { session_id: idOf(context), cwd, chat_type, ...fields }) : undefined;
    };

    on("before_prompt_build", async (event, context) => {
      if (!idOf(context)) return undefined;
      const session = sessionOf(idOf(context));
      const start = await (session.start ??= run("session-start", context, { source: session.source }));
      const notes = await run("prompt", context, { prompt: event.currentUserMessage ?? event.prompt });
      return { ...(start && { appendSystemContext: start }), ...(notes && { prependContext: notes }) };
    });
    on("before_compaction", async (_, context) => void (await run("compaction", context)));
    on("after_compaction", (_, context) => {
      Object.assign(sessionOf(idOf(context)), { start: undefined, source: "compact" });
    });
    on("agent_end", async (event, context) => void (event.success === false && (await run("failure", context))));
    on("session_end", async (_, context) => {
      await run("session-end", context);
      sessions.delete(idOf(context));
    });
  },
};
