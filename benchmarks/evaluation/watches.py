"""The redesigns and the pages that must not be repaired, with a watch in place of each script.

A watch reads no JSON that is embedded in a page and has no patterns, so those styles give way to JSON that is served
alone and to a list that the watch finds by itself.
"""

from benchmarks.evaluation import no_repair, redesigns


def evaluate(corpus):
    return redesigns.evaluate(corpus, as_watch=True) + no_repair.evaluate(corpus, as_watch=True)
