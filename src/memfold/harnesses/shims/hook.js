// Written by `memfold install`, and removed by `memfold uninstall`. It hands the harness's events to `memfold hook`.
import { spawn } from "node:child_process";

const MEMFOLD = null;
const PATIENCE_MS = 10_000;
const MOST_SESSIONS = 200;

// Resolves to the text to inject, or to "". Whatever happens to memfold, the agent carries on.
function hook(harness, event, fields, variables = {}) {
  return new Promise((resolve) => {
    const verb = event === "session-start" || event === "prompt" ? event : "checkpoint";
    const [program, ...words] = [...MEMFOLD.launcher, "hook", verb, "--harness", harness, ...MEMFOLD.pins];
    const env = { ...process.env, ...variables };
    const child = spawn(program, words, { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const finish = (output) => {
      clearTimeout(timer);
      resolve(output);
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout?.destroy();
      finish("");
    }, PATIENCE_MS);
    let output = "";
    child.on("error", () => finish("")).on("close", () => finish(output));
    child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...fields }));
  })
    .then((output) => JSON.parse(output).context)
    .then((context) => (typeof context === "string" ? context : ""))
    .catch(() => "");
}

function neverThrowing(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {
      return undefined;
    }
  };
}

// What is known of each conversation. A server runs for weeks, so the longest idle are forgotten.
const sessions = new Map();

function sessionOf(id) {
  const session = sessions.get(id) ?? { source: "startup" };
  sessions.delete(id);
  sessions.set(id, session);
  if (sessions.size > MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
  return session;
}
