// The toast that confirms a write and offers to undo it.

import { get, post } from "./api.js";
import { toast } from "./components.js";
import { current, go, noteLink } from "./route.js";

/** Shows `message` and the warnings of the write. Undo reverts that write, even if others have followed it. */
export async function toastWithUndo(message, written, id) {
  const store = current().params.store;
  const history = await get("history", { k: 10 }).catch(() => ({ changes: [] }));
  const latest = history.changes.find((each) => each.id === written.id || each.id === id);
  async function run() {
    await post("undo", { change: latest.change }, { store });
    go(noteLink(id, { store }));
    toast("Undone.");
  }
  toast([message, ...written.warnings].join(" "), written.changed.length > 0 && latest && { label: "Undo", run });
}
