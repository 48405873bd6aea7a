// Whether jobs outlive a reboot, with the button that changes it.
import { h } from "./dom.js";
import { t } from "./language.js";
import { button, notice } from "./parts.js";

export function loginSwitch(stops, turn, busy) {
  const row = (words, control) => h(".actions", h("span", t(words)), control);
  if (stops) {
    const turnOn = button(t("startAtLogin"), () => turn(true), { kind: "small", busy });
    return h(".login", notice("warn", row(`stops.${stops}`, turnOn)));
  }
  const turnOff = button(t("turnOff"), () => turn(false), { kind: "quiet.small", busy });
  return h(".login.muted", row("startsAtLogin", turnOff));
}
