"""The errors that reach a person or their agent."""


class Refusal(Exception):
    """A request that cannot be met. The message names the cause and the next step."""


class NeedsInfo(Refusal):
    """A request with no reading, or with several. The questions settle it."""

    def __init__(self, *questions: str) -> None:
        super().__init__(*questions)
        self.questions = list(questions)

    def __str__(self) -> str:
        return " ".join(self.questions)


class ScriptError(Refusal):
    """A script that failed validation or its trial. The message gives line, cause and fix."""


def database_trouble(error: Exception) -> str:
    return f"The database is not usable now ({error}). Check the disk, then retry; or run `hexclaw-mcp doctor`."
