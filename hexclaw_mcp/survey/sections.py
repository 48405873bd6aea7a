"""The part of a page that a heading names. This runs in a worker."""

from hexclaw_mcp.core.outcomes import Exchange


def selector_of(exchange: Exchange, heading: str) -> str:
    """The CSS of the element that holds this one heading and all that is under it, or nothing."""
    from hexclaw_mcp.pages.survey import survey_of
    from hexclaw_mcp.pages.tree import text_of

    survey = survey_of(exchange.body)
    headings = [box for box in survey.matches("h2, h3, h4") if text_of(box.node).casefold() == heading.casefold()]
    if len(headings) != 1:
        return ""
    section = next((box for box in headings[0].lineage() if box.length > headings[0].length), None)
    if not section or len(section.node.css(f"h1, {headings[0].tag}")) > 1:
        return ""
    css = survey.selector([section])
    return css if survey.matches(css) == [section] else ""
