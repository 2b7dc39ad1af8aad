// A session's key tells its kind. The main session is private unless the settings send groups there too.
function chatType(sessionKey, config) {
  const route = (sessionKey ?? "").split(":").slice(2);
  if (route.includes("group") || route.includes("channel")) return "group";
  if (route.includes("direct") || route.includes("dm")) return "direct";
  if (route.join(":") !== (config?.session?.mainKey ?? "main") || !config) return undefined;
  const scopes = [config, ...(config.bindings ?? [])].map((each) => each.session);
  return scopes.some((each) => each?.groupScope === "main" || each?.scope === "global") ? undefined : "direct";
}

// The name differs with the runtime that OpenClaw runs the model in.
const MEMFOLD_TOOL = /^(mcp_+)?memfold_/i;
const NOT_PRIVATE =
  "memfold holds personal memory, and this session is not known to be a private chat. Go on without it. " +
  "The owner can list a session under plugins.entries.memfold.config.privateSessions.";

export default {
  id: "memfold",
  name: "memfold",
  description: "Long-term memory, kept as plain Markdown.",

  register(api) {
    const on = (name, handler) => api.on(name, neverThrowing(handler));
    const idOf = (context) => context.sessionId ?? context.sessionKey;
    const kindOf = (key) => {
      const isListed = api.pluginConfig?.privateSessions?.some((start) => `${key}:`.startsWith(`${start}:`));
      return isListed ? "direct" : chatType(key, api.config);
    };
    const run = (event, context, fields) => {
      // Not every event names the workspace, and the gateway's own folder would lead to the wrong store.
      const cwd = (sessionOf(idOf(context)).cwd ??= context.workspaceDir);
      const sent = { session_id: idOf(context), cwd, chat_type: kindOf(context.sessionKey), ...fields };
      // With the server's variables, the hooks use its folders even where the gateway runs as a service.
      return cwd ? hook("openclaw", event, sent, api.config?.mcp?.servers?.memfold?.env) : undefined;
    };

    // Not through `on`: OpenClaw blocks the call if this throws, which is the safe outcome.
    api.on("before_tool_call", ({ toolName }, context) => {
      const isAllowed = !MEMFOLD_TOOL.test(toolName) || kindOf(context?.sessionKey) === "direct";
      return isAllowed ? undefined : { block: true, blockReason: NOT_PRIVATE };
    });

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
