// One sentence at a time. Text reaches the page only through textContent and value.
import { Outbox, request } from "./outbox.js";
import { WORDS } from "./words.js";

const DONE = ["translate", "good", "bad"];
const $ = (id) => document.getElementById(id);

let spoken = localStorage.getItem("bitextile-interface") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
let outbox, batches = [], batch, items = [], at = 0;
let saving = "saved", message = null, warnings = [], checking;

const say = () => WORDS[spoken];
const item = () => items[at];
const settled = (own) => (own.action === "translate" ? own.text : own.tgt) ?? "";
const edited = (own) => own.typed != null && own.typed !== settled(own);
const isOpen = (own) => !own.action || edited(own);
const written = (own) => own.typed ?? (own.text || settled(own));

function apply(event) {
  const own = items.find(({ id }) => id === event.item);
  if (!own) return;
  if (event.action === "type") own.typed = event.text;
  if (event.action === "flag") own.note = event.note;
  const stands = DONE.includes(event.action) || (event.action !== "type" && !DONE.includes(own.action));
  if (stands) Object.assign(own, { action: event.action, text: event.text, typed: null });
}

function record(action, note = "") {
  const event = { item: item().id, action, text: $("text").value.toWellFormed?.() ?? $("text").value, note };
  outbox.add(event);
  apply(event);
}

function inLanguage(element, side) {
  const { code, direction } = batch[side];
  Object.assign(element, { lang: code, dir: direction === "rtl" ? "rtl" : "ltr" });
  element.classList.toggle("vertical", direction === "vertical");
  element.dataset.side = side;
  return element;
}

function made(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// All that can change while someone types. It leaves the text box alone, as input methods need.
function showStatus() {
  document.documentElement.lang = spoken;
  for (const own of document.querySelectorAll("[data-say]")) own.textContent = say()[own.dataset.say];
  for (const own of document.querySelectorAll("[data-label]")) own.ariaLabel = say()[own.dataset.label];
  $("interface").textContent = say().other;
  $("saving").textContent = batch ? say()[saving] : "";
  $("saving").classList.toggle("behind", !["saved", "saving"].includes(saving));
  $("message").textContent = message ? say()[message] : "";
  $("message").hidden = !message;
  if (!batch) return;
  const own = item(), done = items.filter(({ action }) => DONE.includes(action)).length;
  Object.assign($("bar"), { max: items.length, value: done });
  $("count").textContent = say().count(done, items.length);
  $("place").textContent = say().place(at + 1, items.length);
  $("state").textContent = say().states[edited(own) ? "typed" : own.action] ?? "";
  const confirming = batch.kind !== "review" ? "confirm" : $("text").value === own.tgt ? "good" : "correct";
  $("confirm").firstChild.textContent = say()[confirming];
  $("confirm").disabled = !/[\p{L}\p{N}\p{P}\p{S}]/u.test($("text").value);
  $("skip").firstChild.textContent = say()[own.action ? "next" : "skip"];
  $("warnings").replaceChildren(...warnings.map((name) => made("li", say().warnings[name])));
}

function showBatches() {
  const names = new Intl.DisplayNames(spoken, { type: "language", fallback: "none" });
  const name = (lang) => names.of(lang.code) ?? lang.name;
  const label = (own) => `b${own.id} · ${say()[own.kind]} · ${name(own.src)} → ${name(own.tgt)}`;
  $("batches").replaceChildren(...batches.map((own) => new Option(label(own), own.id, false, own === batch)));
  $("batches").hidden = !batches.length;
}

function go(to) {
  at = to;
  const own = item();
  sessionStorage.setItem("bitextile-place", own.id);
  for (const name of ["before", "src", "after", "draft", "why"]) $(name).textContent = own[name] ?? "";
  $("similar").replaceChildren(
    ...own.similar.map(([src, tgt]) => {
      const row = made("div");
      row.append(inLanguage(made("p", src), "src"), inLanguage(made("p", tgt), "tgt"));
      return row;
    }),
  );
  $("memory").hidden = !own.similar.length;
  $("drafted").hidden = !own.draft;
  $("back").disabled = !at;
  $("text").value = written(own);
  $("text").focus();
  [message, warnings] = [null, []];
  showStatus();
  check();
}

function goOn() {
  const open = items.findIndex(isOpen);
  go(at + 1 < items.length ? at + 1 : open >= 0 ? open : at);
  if (open < 0) message = "finished";
  showStatus();
}

async function check() {
  const asked = { item: item().id, text: $("text").value };
  const found = asked.text ? await request("warnings", asked).then((r) => (r.ok ? r.json() : []), () => []) : [];
  if (asked.item !== item().id || asked.text !== $("text").value) return;
  warnings = found;
  showStatus();
}

function typed(event) {
  record("type");
  clearTimeout(checking);
  if (!event?.isComposing) checking = setTimeout(check, 250);
  showStatus();
}

async function fetched(path) {
  for (;;) {
    const response = await request(path).catch(() => null);
    if (response?.ok) return response.json();
    message = [401, 404].includes(response?.status) ? "revoked" : "unreachable";
    showStatus();
    if (message === "revoked") return null;
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

async function open(chosen) {
  const unsent = outbox.waiting();
  const found = await fetched(`batches/${chosen.id}`);
  if (!found) return;
  [batch, items] = [chosen, found];
  [...unsent, ...outbox.waiting()].forEach(apply);
  for (const own of document.querySelectorAll("[data-side]")) inLanguage(own, own.dataset.side);
  $("bad").hidden = batch.kind !== "review";
  document.querySelector("main").hidden = false;
  showBatches();
  const last = items.findIndex(({ id }) => id === sessionStorage.getItem("bitextile-place"));
  go(last >= 0 ? last : Math.max(items.findIndex(isOpen), 0));
}

function decide(action, note) {
  record(action, note);
  goOn();
}

const KEYS = { KeyX: "bad", KeyP: "back", KeyN: "skip", KeyG: "flag", KeyU: "use" };

document.addEventListener("keydown", (event) => {
  // An input method is using the key. Safari says so only through the code 229.
  if (event.isComposing || event.keyCode === 229 || !batch || $("flagging").open) return;
  const confirms = event.key === "Enter" && event.target === $("text");
  // AltGr types letters on many layouts, and is Control with Alt on Windows.
  const button = $(confirms ? "confirm" : event.altKey && !event.ctrlKey && !event.shiftKey ? KEYS[event.code] : "");
  if (!button || button.closest("[hidden]")) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});
$("text").addEventListener("input", typed);
$("text").addEventListener("compositionend", () => typed());
$("confirm").onclick = () => decide($("text").value === item().tgt ? "good" : "translate");
$("bad").onclick = () => decide("bad");
$("back").onclick = () => go(at - 1);
$("skip").onclick = () => (item().action ? goOn() : decide("skip"));
$("flag").onclick = () => {
  [$("note").value, $("flagging").returnValue] = [item().note ?? "", ""];
  $("flagging").showModal();
};
$("flagging").onclose = () => ($("flagging").returnValue ? decide("flag", $("note").value) : $("text").focus());
$("use").onclick = () => {
  $("text").select();
  document.execCommand("insertText", false, item().draft); // Unlike setting the value, this can be undone.
};
$("batches").onchange = () => open(batches[$("batches").selectedIndex]);
$("interface").onclick = () => {
  localStorage.setItem("bitextile-interface", (spoken = spoken === "en" ? "zh" : "en"));
  showBatches();
  showStatus();
};
addEventListener("hashchange", () => location.reload());
addEventListener("online", () => outbox?.send());

showStatus();
const mine = await fetched("batches");
if (mine) {
  $("annotator").textContent = mine.annotator;
  batches = mine.batches;
  outbox = new Outbox(mine.annotator, (state) => {
    saving = state;
    showStatus();
  });
  const last = sessionStorage.getItem("bitextile-place") ?? "";
  const chosen = batches.find(({ id }) => last.startsWith(`b${id}-`)) ?? batches.find((own) => own.open) ?? batches.at(-1);
  message = chosen ? null : "none";
  chosen ? await open(chosen) : showStatus();
  outbox.send();
}
