import { cardView } from "../shared/card-view.js";
import { Card } from "../shared/card.js";
import { mount, redraw } from "../shared/dom.js";
import { setLocale, t } from "../shared/language.js";
import { askHost, onHost, tellHost } from "./bridge.js";

const settings = JSON.parse(document.getElementById("settings").textContent);
let hostCan = {};
let toolArguments = {};

const shownCard = new Card({
  standsAlone: true,
  call: async (name, request) => answerIn(await askHost("tools/call", { name, arguments: request })),
  changed({ job, status }) {
    if (!hostCan.updateModelContext) return;
    const content = forAgent("changed_on_card", { job: job.id, status });
    askHost("ui/update-model-context", { content }).catch(console.warn);
  },
  askAgent(tool, request) {
    const content = forAgent("write_script", { tool, arguments: JSON.stringify(request) });
    return askHost("ui/message", { role: "user", content }).then(
      (reply) => !reply.isError,
      () => false,
    );
  },
});

function forAgent(name, values) {
  return [{ type: "text", text: settings.prompts[name].replace(/\{(\w+)\}/g, (_, key) => values[key]) }];
}

function answerIn(result) {
  if (result.isError) throw new Error(result.content[0].text.replace(/^Error executing tool \w+: /, ""));
  return result.structuredContent ?? result._meta["hexclaw/fields"];
}

function follow(context) {
  if (context.theme) document.documentElement.dataset.theme = context.theme;
  if (context.locale) setLocale(context.locale);
  redraw();
}

function settle(error = "") {
  Object.assign(shownCard, { busy: false, error });
  redraw();
}

onHost("ui/notifications/host-context-changed", follow);
onHost("ui/notifications/tool-input", (input) => (toolArguments = input.arguments ?? {}));
onHost("ui/notifications/tool-cancelled", () => settle(t("cancelled")));
onHost("ui/notifications/tool-result", (result) => {
  try {
    shownCard.receive(answerIn(result), toolArguments);
    // The agent made this call, so it has read the answer too.
    if (shownCard.open) shownCard.open.withAgent = true;
    settle();
  } catch (error) {
    settle(error.message);
  }
});

shownCard.busy = true;
setLocale(navigator.language);
mount(document.getElementById("root"), () => cardView(shownCard));

const greeting = await askHost("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "hexclaw", version: settings.version },
  appCapabilities: { availableDisplayModes: ["inline"] },
});
hostCan = greeting.hostCapabilities;
follow(greeting.hostContext ?? {});
tellHost("ui/notifications/initialized");
new ResizeObserver(() => {
  tellHost("ui/notifications/size-changed", { height: Math.ceil(document.body.getBoundingClientRect().height) });
}).observe(document.body);
