// Parts that several screens share.
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { formatRelative, formatTime, t } from "../shared/language.js";
import { button } from "../shared/parts.js";
import { refresh } from "./session.js";

export const PAGE_SIZE = 30;

export const heading = (title, ...tools) => h("header.heading", h("h1", title), h(".chips", tools));

export const backLink = (section) => h("a.back", { href: `#/${section}` }, icon("back"), t(section));

export const moment = (iso) => h("time", { datetime: iso, title: formatTime(iso) }, formatRelative(iso));

export function emptyState(symbol, name, ...more) {
  return h(".empty", icon(symbol), h("h2", t(`${name}.title`)), h("p.muted", t(`${name}.text`)), more);
}

export function searchBox(screen, label) {
  const oninput = (event) => {
    screen.query = event.target.value;
    refresh();
  };
  const input = h("input", { type: "search", value: screen.query, placeholder: label, "aria-label": label, oninput });
  return h("label.search", icon("search"), input);
}

export function showMore(screen) {
  const act = () => {
    screen.size += PAGE_SIZE;
    refresh();
  };
  return h(".more", button(t("more"), act));
}

/** Gives true if the person agrees to a deletion. */
export function agreesToDelete(title, consequence) {
  const answer = (label, value, kind) => button(t(label), () => dialog.close(value), { kind });
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h(
      ".stack",
      h("h2", title),
      h("p.muted", consequence),
      h(".actions", answer("cancel", "", ""), answer("delete", "yes", "danger")),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
