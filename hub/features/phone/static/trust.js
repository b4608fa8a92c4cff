// The guide to trusting the hub's certificate authority.

import { os } from "./device/status.js";
import { fromBase64, toHex } from "./link/bytes.js";
import { onChange } from "./settings.js";
import { translate } from "./view/words.js";

const $ = (selector) => document.querySelector(selector);

function showSteps(system) {
  for (const choice of document.getElementsByName("system")) {
    choice.checked = choice.value === system;
    choice.onchange = () => showSteps(choice.value);
    $(`#${choice.value}-steps`).hidden = !choice.checked;
  }
}

async function showFingerprint() {
  const response = await fetch("/ca.crt");
  $("#guide").hidden = response.status === 404;
  $("#unneeded").hidden = response.status !== 404;
  if (!response.ok) return;
  const certificate = fromBase64((await response.text()).replace(/-----[A-Z ]+-----|\s/g, ""));
  const digest = toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", certificate)));
  $("#fingerprint").textContent = digest.toUpperCase().match(/../g).join(" ");
}

$("#return").href = `./${location.hash}`;
onChange(translate);
translate();
showSteps(os === "android" ? "android" : "ios");
showFingerprint();
