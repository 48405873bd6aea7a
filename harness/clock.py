from datetime import datetime


class Clock:
    """Time that moves only when a test moves it. Starts on a Monday."""

    def __init__(self):
        self.set("2027-01-04T08:00:00+00:00")

    def __call__(self):
        return self.now

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).timestamp()

    def advance(self, seconds):
        self.now += seconds
