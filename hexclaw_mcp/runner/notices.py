"""What the runner tells the person, in the language of their request."""

from hexclaw_mcp import delivery
from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Job

# The first line of each is its title.
_NOTICES = {
    "failing": {
        "en": "{job} is failing\nFailures in a row: {count}, since {since}.\nCause: {error}\n"
        "See why with inspect_job, or `hexclaw-mcp show {id}`.",
        "zh": "{job} 运行失败\n自 {since} 起已连续失败 {count} 次。\n原因：{error}\n"
        "可用 inspect_job 或 `hexclaw-mcp show {id}` 查看详情。",
    },
    "recovered": {
        "en": "{job} has recovered\nIt works again, after failing since {since}.",
        "zh": "{job} 已恢复\n自 {since} 起的故障已结束，任务恢复正常。",
    },
    "missed": {
        "en": "{job} missed its run\nThe run due at {due} was skipped: this machine was asleep or the runner "
        "was stopped.\nRun it now with run_job (`hexclaw-mcp run {id}`), or set catch_up with update_job "
        "so that a missed run happens late.",
        "zh": "{job} 错过了一次运行\n原定 {due} 的运行已跳过：当时电脑在休眠，或后台进程未运行。\n"
        "可用 run_job（`hexclaw-mcp run {id}`）立即运行，或用 update_job 开启 catch_up，以后错过时自动补跑。",
    },
    "late": {"en": "(This is late: it was due at {due}.)", "zh": "（此消息已延迟，原定时间为 {due}。）"},
    "waiting": {
        "en": "{job} is waiting for an agent\nIt has waited since {since}. Open a chat and ask your agent to "
        "work through the hexclaw wake-ups, or set agent_command so that it need not wait.",
        "zh": "{job} 正在等待智能体\n自 {since} 起一直在等待。请打开对话，让智能体处理 hexclaw 的唤醒任务；"
        "或设置 agent_command 让它自动处理。",
    },
    "overflow": {
        "en": "{job}: gathered, but not read by an agent\n{context}",
        "zh": "{job}：已收集但未经智能体处理的内容\n{context}",
    },
    "spent": {
        "en": "Today's {allowance} is spent\n{job} and any other job that needs it will wait until tomorrow; "
        "nothing is lost. To go on today, raise {allowance} in config.toml.",
        "zh": "今日的 {allowance} 已用完\n{job} 等任务将等到明天再处理，内容不会丢失。"
        "如需今天继续，请在 config.toml 中调高 {allowance}。",
    },
}


def wording(job: Job, notice: str, **values: object) -> str:
    return _NOTICES[notice][job.spec.language].format(job=job.name, id=job.id, **values)


def alert(home: Home, job: Job, notice: str, **values: object) -> None:
    title, _, content = wording(job, notice, **values).partition("\n")
    delivery.post(home, delivery.Message(job.id, job.name, "alert", title, content), job.spec.alert_to)


def to_inbox(home: Home, job: Job, notice: str, **values: object) -> None:
    title, _, content = wording(job, notice, **values).partition("\n")
    delivery.post(home, delivery.Message(job.id, job.name, "result", title, content), ["chat"])


def set_aside(home: Home, job: Job, error: Exception) -> None:
    """Pause a job that the runner cannot handle, so that the rest go on. Its spec may be unreadable."""
    home.db.update("jobs", job.id, status="paused", next_due=None, recheck_at=None, last_error=str(error))
    message = delivery.Message(job.id, job.name, "alert", f"{job.name} was set aside", f"It is paused. {error}")
    delivery.post(home, message, ["chat"])
