// Which screen is shown, and keeping it up to date. A screen has `load()`, which fetches, and `view()`.
import { redraw } from "../shared/dom.js";
import { call, followChanges, Locked } from "./api.js";

const RECONNECT_MS = 2000;
const TOAST_MS = 5000;

export const session = {
  screen: null,
  loaded: false,
  fault: "",
  waiting: null,
  condition: { troubles: [] },
  locked: false,
  offline: false,
  toast: null,
};
let loading = Promise.resolve();
let queued = null;
let following;

export function show(screen) {
  Object.assign(session, { screen, loaded: false, fault: "" });
  return refresh();
}

/** One load at a time, so that an old answer never overwrites a newer one. */
export function refresh() {
  return (queued ??= loading =
    loading.then(() => {
      queued = null;
      return load(session.screen);
    }));
}

async function load(screen) {
  let outcome = { loaded: true, fault: "", locked: false };
  try {
    session.condition = await call("condition");
    [session.waiting] = await Promise.all([call("waiting"), screen.load()]);
  } catch (error) {
    outcome = { fault: error.message, locked: error instanceof Locked };
  }
  if (screen === session.screen) Object.assign(session, outcome);
  redraw();
}

/** A hidden tab lets go of its connection, since a browser allows a host only six. */
export async function stayLive() {
  following?.abort();
  const { signal } = (following = new AbortController());
  const onChange = () => {
    session.offline = false;
    refresh();
  };
  while (!signal.aborted && !document.hidden) {
    const error = await followChanges(onChange, signal).catch((failure) => failure);
    if (signal.aborted) return;
    Object.assign(session, { offline: true, locked: error instanceof Locked });
    redraw();
    if (session.locked) return;
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** A failure stays until it is dismissed. */
export function toast(text, failed = false) {
  const shown = (session.toast = text && { text, failed });
  if (shown && !failed) setTimeout(() => session.toast === shown && toast(null), TOAST_MS);
  redraw();
}

export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    toast(error.message, true);
  }
  await refresh();
}
