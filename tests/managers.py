"""Stand-ins for the service managers, so that no test touches the real one."""


def stand_in(tmp_path, monkeypatch):
    """They are alone on the PATH, for a user of the test's own. Gives the file in which they note their calls."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    folder, calls = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    for name in ("systemctl", "launchctl", "schtasks"):
        (folder / name).write_text(f"""#!/bin/sh
PATH=/usr/bin:/bin
echo {name} "$@" >> {calls}
[ -z "$FAIL" ] || {{ echo "$FAIL" >&2; exit 1; }}
wants=~/.config/systemd/user/default.target.wants
case $2 in enable) mkdir -p $wants; ln -sf ../$3 $wants;; disable) rm $wants/$4;; esac
""")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return calls
