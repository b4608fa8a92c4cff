// The hub's time. It may run ahead by a round trip but never behind, so no stale call looks fresh.

import { newId } from "./bytes.js";

const ANSWER_WITHIN_MS = 10_000;
const SLEEP_MS = 2000;

const moment = () => ({ steady: performance.now(), wall: Date.now() });
const since = (then) => [performance.now() - then.steady, Date.now() - then.wall];

export class HubClock {
  synced = 0;
  #askedAt = null;
  #challenges = new Map();

  challenge() {
    for (const [id, sent] of this.#challenges) {
      if (Math.max(...since(sent)) >= ANSWER_WITHIN_MS) this.#challenges.delete(id);
    }
    const id = newId();
    this.#challenges.set(id, moment());
    return { type: "challenge", id };
  }

  accept({ id, now }) {
    const sent = this.#challenges.get(id);
    if (!sent || Math.max(...since(sent)) >= ANSWER_WITHIN_MS) return false;
    this.#challenges.clear();
    this.synced = now;
    this.#askedAt = sent;
    return true;
  }

  /** Null until a challenge is answered, and again after a sleep, which stops the steady clock. */
  now() {
    if (!this.#askedAt) return null;
    const [steady, wall] = since(this.#askedAt);
    return Math.abs(steady - wall) > SLEEP_MS ? null : this.synced + Math.floor(Math.max(steady, wall));
  }
}
