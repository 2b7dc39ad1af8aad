// Telling of a write, and taking one back.

import { get, post } from "./api.js";
import { toast } from "./parts.js";
import { current, go, noteLink } from "./route.js";

/** Says that `written` was done, with an offer to undo that very change. */
export async function announce(what, written, id) {
  const store = current().params.store;
  const past = await get("history", { k: 10 }).catch(() => ({ changes: [] }));
  const latest = past.changes.find((each) => each.id === written.id || each.id === id);
  async function run() {
    await post("undo", { change: latest.change }, { store });
    go(noteLink(id, { store }));
    toast("Undone.");
  }
  toast([what, ...written.warnings].join(" "), written.changed.length > 0 && latest && { label: "Undo", run });
}
