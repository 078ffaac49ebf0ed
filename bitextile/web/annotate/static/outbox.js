// Work goes to this device's storage first, and leaves it only when the server has confirmed it.
// Each event has a key of its own, so that two tabs never overwrite each other's.

const RETRY_MS = 2000;
const TYPING_MS = 700;

export function request(path, body) {
  const headers = { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" };
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  return fetch(`api/${path}`, { headers, signal: AbortSignal.timeout(15000), ...options });
}

export class Outbox {
  #prefix;
  #report;
  #timer;
  #sending = false;
  #last = 0;

  constructor(annotator, report) {
    this.#prefix = `bitextile:${location.pathname}:${annotator}:`;
    this.#report = report;
  }

  // The events that the server has not confirmed, oldest first.
  waiting() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    return keys.sort().map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  }

  add(event) {
    const waiting = this.waiting();
    // The order must hold even if the clock is set back.
    this.#last = Math.max(Date.now(), this.#last + 1, ...waiting.map((old) => parseInt(old.request) + 1));
    const request = `${this.#last}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    localStorage.setItem(this.#prefix + request, JSON.stringify({ ...event, request }));
    for (const old of waiting) {
      if (old.action === "type" && old.item === event.item) localStorage.removeItem(this.#prefix + old.request);
    }
    this.#report("saving");
    this.#later(event.action === "type" ? TYPING_MS : 0);
  }

  async send() {
    if (this.#sending) return this.#later(TYPING_MS);
    this.#sending = true;
    let outcome = "saved";
    try {
      for (const event of this.waiting()) {
        const { ok, status } = await request("events", event);
        if (status === 401) return this.#report("revoked");
        if (status === 404 || status === 422) {
          // It stays on the device, and is never sent again over someone else's newer work.
          localStorage.setItem(`refused:${this.#prefix}${event.request}`, JSON.stringify(event));
          outcome = "refused";
        } else if (!ok) throw new Error(status);
        localStorage.removeItem(this.#prefix + event.request);
      }
      this.#report(outcome === "saved" && this.waiting().length ? "saving" : outcome);
    } catch {
      this.#report("offline");
      this.#later(RETRY_MS);
    } finally {
      this.#sending = false;
    }
  }

  #later(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }
}
