"""Which prompts and skills a wake-up carries: those attached by hand, and the best matches."""

from collections.abc import Iterable, Sequence

from hexclaw_mcp.agent.persona.entries import Entry, Kind, entries, key
from hexclaw_mcp.agent.persona.relevance import subject_of, words_in
from hexclaw_mcp.agent.persona.templates import fill
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.limits import ATTACHMENTS

MOST_MATCHED = 2
ENOUGH_WORDS = 2


def attached(home: Home, spec: Spec, names: Sequence[str] | None) -> Spec:
    """With these attachments, or else its own. A skill's folder joins the job's, and so meets the permission gate."""
    known = entries(home, "skill", "prompt")
    attach = spec.attach if names is None else tuple(dict.fromkeys(_named(known, name).reference for name in names))
    if len(attach) > ATTACHMENTS:
        raise Refusal(f"A job has at most {ATTACHMENTS} attachments. Leave some out.")
    before, after = (skill_folders(it for it in known if it.reference in each) for each in (spec.attach, attach))
    named = (folder for folder in spec.folders if folder not in before)
    return spec.but(attach=attach, folders=tuple(dict.fromkeys([*named, *after])))


def _named(known: Sequence[Entry], name: str) -> Entry:
    """By `skill:NAME`, `prompt:NAME`, or a name that only one of them has."""
    wanted = key(name).removeprefix("/").replace(":-", ":")
    match [entry for entry in known if wanted in (key(entry.name), key(entry.reference))]:
        case []:
            choices = ", ".join(entry.reference for entry in known[:30]) or "none"
            raise Refusal(f"There is no skill or saved prompt {name!r}. There are: {choices}.")
        case [entry] if entry.required:
            raise Refusal(f"{entry.reference} needs arguments. Give them defaults, or make /{entry.name} the request.")
        case [entry] if not entry.body:
            raise Refusal(f"{entry.path} cannot be attached. {entry.fault or 'It is empty.'}")
        case [entry]:
            return entry
        case several:
            raise Refusal(f"{name!r} could be {' or '.join(entry.reference for entry in several)}. Say which.")


def carried_by(home: Home, spec: Spec) -> list[Entry]:
    """Matched against the person's own words alone, so that a page cannot call up a skill."""
    usable = [entry for entry in entries(home, "skill", "prompt") if entry.body and not entry.required]
    by_hand = [entry for entry in usable if entry.reference in spec.attach][:ATTACHMENTS]
    subject = subject_of(f"{spec.name}\n{spec.prompt}")
    fits = {entry: _fit(entry, subject) for entry in usable if entry not in by_hand}
    matched = [entry for entry, fit in fits.items() if fit >= ENOUGH_WORDS and guidance(entry) not in spec.prompt]
    return by_hand + sorted(matched, key=fits.__getitem__, reverse=True)[:MOST_MATCHED]


def _fit(entry: Entry, subject: frozenset[str]) -> float:
    """The words in common, and one more if they make up the whole name or half of the description."""
    name, description = subject_of(entry.name), subject_of(entry.description)
    is_named = bool(name) and name <= subject
    is_described = 2 * words_in(description & subject) >= words_in(description) > 0
    return words_in((name | description) & subject) + (is_named or is_described)


def guidance(entry: Entry) -> str:
    return fill(entry, {}) if entry.kind == "prompt" else entry.body


def skill_folders(carried: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(entry.folder for entry in carried if entry.kind == "skill")


def search(home: Home, query: str, kinds: Sequence[Kind]) -> list[Entry]:
    """Best first; a word in the name or description counts for more than one in the text. No query gives all."""
    subject, usable = subject_of(query), [entry for entry in entries(home, *kinds) if entry.body]
    if not query.strip():
        return usable
    scores = {
        entry: (key(query) == key(entry.name), _fit(entry, subject), words_in(subject_of(entry.body) & subject))
        for entry in usable
    }
    return sorted((entry for entry in usable if any(scores[entry])), key=scores.__getitem__, reverse=True)
