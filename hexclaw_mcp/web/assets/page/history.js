// A job's runs, and apart from them its deliveries: either can fail without the other.
import { h } from "../shared/dom.js";
import { formatNumber, formatTime, t } from "../shared/language.js";
import { pill, runOutput, targetName } from "../shared/parts.js";
import { emptyState } from "./layout.js";

export const runList = (runs) => (runs.length ? h("ul.panel", runs.map(runRow)) : emptyState("play", "noRuns"));

export function deliveryList(deliveries) {
  return deliveries.length ? h("ul.panel", deliveries.map(deliveryRow)) : emptyState("tray", "noDeliveries");
}

function runRow(run) {
  const line = [
    h("span", pill(run.status)),
    h("time.muted", formatTime(run.started_at)),
    h("span.gist", gistOf(run)),
    h("span.muted", run.duration_ms !== null && `${formatNumber(Math.round(run.duration_ms))} ms`),
  ];
  if (run.status === "skipped") return h("li", { key: run.id }, h(".entry", line));
  const facts = [
    t("runNumber", run.id),
    run.version && t("version", run.version),
    run.retry_at && t("retryAt", formatTime(run.retry_at)),
  ];
  const detail = h(".detail.stack", runOutput(run), h("p.caption", facts.filter(Boolean).join(" · ")));
  return h("li", { key: run.id }, h("details", h("summary.entry", line), detail));
}

function gistOf(run) {
  if (run.status === "skipped") return t(`skipped.${run.reason}`, run.count);
  const said = run.error ?? run.title ?? run.content;
  return said ? said.slice(0, 200) : run.status === "success" && h("span.muted", t("silent"));
}

function deliveryRow(delivery) {
  const retry = delivery.status === "pending" && delivery.next_attempt_at;
  return h(
    "li",
    { key: delivery.id + delivery.target },
    h(
      ".entry",
      h("span", pill(delivery.status)),
      h("time.muted", formatTime(delivery.created_at)),
      h("span.gist", delivery.title),
      h("span.chip", targetName(delivery.target)),
    ),
    delivery.error &&
      h(".detail", h("pre.text.error", delivery.error), retry && h("p.caption", t("retryAt", formatTime(retry)))),
  );
}
