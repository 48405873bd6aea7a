"""A watch in one line, to compare with what a sentence asks for."""


def label_of(watch: dict) -> str:
    """What a watch asks for, without what was found out from the page."""
    keys = {key: value for key, value in watch.items() if key not in ("kind", "urls", "found")}
    for found_out in {"reminder": ["text"], "price": ["text", "selector"], "number": ["text", "selector"]}.get(
        watch["kind"], ()
    ):
        keys.pop(found_out, None)
    for condition in keys.pop("where", ()):
        keys["in title" if condition["op"] == "contains" else "not in title"] = condition["value"]
    said = (
        key if key in ("think", "collect", "or_equal") else f"{key}={_written(value)}"
        for key, value in sorted(keys.items())
    )
    return "; ".join([watch["kind"], *said])


def _written(value: object) -> str:
    return ",".join(value) if isinstance(value, list) else f"{value:g}" if isinstance(value, float) else str(value)
