"""The one gate: what a job would be able to do that the person has not confirmed."""

from hexclaw_mcp.models import Spec


def authority(spec: Spec) -> list[str]:
    """All that a job may do, in words that a person can confirm."""
    return [
        *(f"reach {host}" for host in spec.hosts),
        *(f"use the secret {name}" for name in spec.secrets),
        *(f"read the folder {folder}" for folder in spec.folders),
        *(f"send to {target}" for target in dict.fromkeys(spec.deliver + spec.alert_to)),
        *(["send POST requests"] if spec.posts else []),
        *(["wake an agent"] if spec.wakes else []),
    ]


def additions(confirmed: Spec, wanted: Spec) -> list[str]:
    held = set(authority(confirmed))
    return [right for right in authority(wanted) if right not in held]
