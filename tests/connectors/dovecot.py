"""A real IMAP server on loopback, with a configuration, a certificate and mail of its own."""

import getpass
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import trustme
from imapclient import IMAPClient

PROGRAM = shutil.which("dovecot", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
PASSWORD = 'pass"word\\-0123456789'

_CONFIG = """\
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mail_max_userip_connections = 2
rawlog_dir = {folder}
mail_location = maildir:{folder}/mail/%n
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
passdb {{
  driver = passwd-file
  args = username_format=%d {folder}/passwords
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder):
        import grp
        import pwd

        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.host, self.authority = f"127.0.0.1:{self.port}", str(folder / "authority.pem")
        self.folder, authority = folder, trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        user = "nobody" if os.geteuid() == 0 else getpass.getuser()  # Dovecot reads no mail as root.
        group = grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
        (folder / "passwords").write_text(f"example.com:{{PLAIN}}{PASSWORD}\n")
        (folder / "config").write_text(_CONFIG.format(folder=folder, user=user, group=group, port=self.port))
        shutil.chown(folder, user)

    def connect(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl_context=ssl.create_default_context(cafile=self.authority))
        client.login(user, PASSWORD)
        return client

    def commands(self):
        """All that clients have sent after logging in."""
        return "".join(path.read_text(errors="replace") for path in self.folder.glob("*.in"))

    def wait(self, process):
        while process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("Dovecot did not start")


@contextmanager
def running():
    # pytest's own folders are closed to other users, and too long for a socket's path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = Dovecot(Path(folder))
        with subprocess.Popen([PROGRAM, "-F", "-c", f"{folder}/config"]) as process:
            try:
                server.wait(process)
                yield server
            finally:
                process.terminate()
