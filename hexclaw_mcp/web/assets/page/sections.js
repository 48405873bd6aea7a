import { InboxScreen } from "./inbox.js";
import { JobScreen } from "./job.js";
import { JobsScreen } from "./jobs.js";
import { DocumentScreen, KnowledgeScreen } from "./knowledge.js";
import { personaScreen } from "./persona.js";

// The navigation. #/name shows `list`, which keeps its state, and #/name/id/tab shows `open(id, tab)`.
export const SECTIONS = [
  { name: "jobs", symbol: "clock", list: new JobsScreen(), open: (id, tab) => new JobScreen(id, tab) },
  { name: "inbox", symbol: "tray", list: new InboxScreen(), count: (waiting) => waiting.unread },
  { name: "knowledge", symbol: "book", list: new KnowledgeScreen(), open: (id) => new DocumentScreen(id) },
  { name: "persona", symbol: "spark", open: personaScreen },
];

export const sectionAt = (hash) => SECTIONS.find(({ name }) => name === hash.split("/")[1]) ?? SECTIONS[0];

export function screenAt(hash) {
  const [, , id, tab] = hash.split("/");
  const { list, open } = sectionAt(hash);
  return open && (id || !list) ? open(id, tab) : list;
}
