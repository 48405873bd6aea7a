import { focusOn, mount, redraw } from "../shared/dom.js";
import { addWords, setLocale } from "../shared/language.js";
import { takeToken } from "./api.js";
import { screenAt } from "./sections.js";
import { show, stayLive } from "./session.js";
import { shell } from "./shell.js";
import { PAGE_WORDS } from "./words.js";

const AGE_TIMES_MS = 10_000;

addWords(PAGE_WORDS);
setLocale(localStorage.getItem("locale") ?? navigator.language);
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
takeToken();
mount(document.getElementById("root"), shell);
show(screenAt(location.hash));
stayLive();

addEventListener("hashchange", async () => {
  if (takeToken()) stayLive();
  await show(screenAt(location.hash));
  scrollTo(0, 0);
  focusOn("main");
});
document.addEventListener("visibilitychange", stayLive);
setInterval(redraw, AGE_TIMES_MS);
