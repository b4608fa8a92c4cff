// Named errors, checked parameters, and waits that a cancelled call cuts short.

/** The message goes to whoever called, so it is in English like the hub's own. */
export class NodeError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const inBackground = () =>
  new NodeError(
    "NODE_BACKGROUND_UNAVAILABLE",
    "The phone is locked, or its nodehub page is not on screen. Unlock it and open the page.",
  );

export function permissionRequired(area, what) {
  const advice = "On the phone, tap Allow in the nodehub page, or allow it in the browser's site settings.";
  return new NodeError(`${area}_PERMISSION_REQUIRED`, `The browser has not allowed ${what}. ${advice}`);
}

export function number(params, name, fallback, least, most = Infinity) {
  const value = params[name] ?? fallback;
  if (typeof value === "number" && value >= least && value <= most) return value;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new NodeError("INVALID_PARAMS", `${name} must be a number ${range}.`);
}

export function oneOf(params, name, fallback, choices) {
  const value = params[name] ?? fallback;
  if (value === fallback || choices.includes(value)) return value;
  throw new NodeError("INVALID_PARAMS", `${name} must be one of ${choices.join(", ")}.`);
}

export function text(params, name, most) {
  const value = String(params[name] ?? "");
  if (value.length <= most) return value;
  throw new NodeError("INVALID_PARAMS", `${name} may have at most ${most} characters.`);
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits for `promise`, but no longer than `ms`; then throws `late`. */
export function within(ms, promise, late) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(late), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Waits for `promise`, unless `signal` aborts first. */
export function unless(signal, promise) {
  return new Promise((resolve, reject) => {
    const stop = () => reject(new NodeError("CANCELLED", "The call was cancelled."));
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
