import { h } from "./dom.js";
import { editor } from "./editor.js";
import { t } from "./language.js";
import { loginSwitch } from "./login.js";
import { button, failingSources, notice, pill, runOutput, stageList, statusOf, troubleBanner } from "./parts.js";
import { editable, termRows } from "./terms.js";

export function cardView(card) {
  const { answer, job, open, busy } = card;
  const isDeleted = answer?.status === "deleted";
  const { standsAlone } = card.host;
  // The login switch says this line, and does what its command does.
  const note = answer?.note?.replace(/^.*`hexclaw-mcp service install`.*$/m, "").trim();
  return h(
    "section.card",
    { "aria-busy": busy && "true" },
    standsAlone && troubleBanner(card.troubles),
    job && cardHeading(card, isDeleted),
    job && (isDeleted ? h("p.muted", t("deletedNote")) : termRows(card)),
    standsAlone && job && !isDeleted && failingSources(job),
    answer?.jobs && listedJobs(answer.jobs),
    answer?.run && h(".stack", h("div", pill(answer.run.status)), runOutput(answer.run)),
    open && openRequest(card),
    busy && (card.stages.length > 0 || !job) && stageList(card.stages),
    note && answer.status !== "draft" && notice("info", note),
    standsAlone && job && !isDeleted && loginSwitch(answer.stops, (on) => card.startAtLogin(on), busy),
    card.error && notice("bad", card.error),
    answer?.status === "draft" && !open && decision(card),
  );
}

function cardHeading(card, isDeleted) {
  const terms = card.job.pending ?? card.job;
  const source = terms.watch && terms.source === "provided" ? "watch" : terms.source;
  const name = h("h2", { tabindex: -1 }, terms.name);
  return h(
    "header.stack",
    h(".chips", pill(isDeleted ? "deleted" : statusOf(card.job)), h("span.badge", t(`source.${source}`))),
    isDeleted ? name : editable(card, "name", terms.name, name),
  );
}

function listedJobs(jobs) {
  const rows = jobs.map((job) =>
    h("li.chips", pill(job.status), h("strong", job.name), h("span.muted", job.schedule_text)),
  );
  return rows.length ? h("ul.stack", rows) : h("p.muted", t("noJobs"));
}

function openRequest(card) {
  const { status, request, questions, withAgent, kept } = card.open;
  const again = (field, options) =>
    editor({
      field,
      busy: card.busy,
      onsave: (value) => card.submit({ ...request, [field]: value }),
      oncancel: card.job && (() => card.edit(null)),
      ...options,
    });
  const asksAbout = request.schedule ? "schedule" : "prompt";
  const bodies = {
    needs_info: () => [
      h(
        "ul.questions",
        questions.map((question) => h("li", question)),
      ),
      !card.editing && again(asksAbout, { value: request[asksAbout], label: t("tryAgain"), hint: t("answerHint") }),
    ],
    needs_script: () => [
      h("p", t(withAgent ? "agentWrites" : kept ? "scriptKept" : "noRecipe")),
      !withAgent && again("script", { value: kept, label: t("tryScript"), hint: t("hint.script") }),
    ],
    compiling: () => [
      h(
        ".actions",
        h("span", t("compilingNote")),
        button(t("checkAgain"), () => card.submit(request), { busy: card.busy }),
      ),
    ],
  };
  return h(
    ".stack.open",
    h("div", pill(status)),
    !card.job && status !== "needs_info" && h("blockquote", request.prompt),
    bodies[status](),
  );
}

function decision(card) {
  const { pending } = card.job;
  const busy = card.busy || Boolean(card.editing);
  return h(
    "footer.actions",
    h("span.muted", t(pending ? "updateNote" : "draftNote")),
    card.host.discards && button(t("discard"), () => card.discard(), { kind: "quiet", busy }),
    button(t(pending ? "confirmUpdate" : "confirmDraft"), () => card.confirm(), {
      kind: "primary",
      symbol: "check",
      busy,
    }),
  );
}
