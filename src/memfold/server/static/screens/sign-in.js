// The form that asks for a token.

import { h } from "../dom.js";
import { notice, sentence } from "../components.js";
import { redraw } from "../route.js";
import { session } from "../session.js";

export function signIn(wasRefused) {
  const token = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    session.signIn(token.value.trim());
    redraw();
  }
  return h("form.sign-in", { onsubmit },
    h("img", { src: "/static/icon.svg", alt: "" }),
    h("h1", "Open this memory"),
    h("p", sentence("Paste a token from `memfold token create`, or open the address that `memfold view` printed.")),
    wasRefused && notice("error", "That token was refused. It may have expired or been revoked."),
    h("label.field", "Token", token),
    h("button.button.primary", "Open"));
}
