"""A time-stamping service (RFC 3161) on loopback, which OpenSSL answers for."""

import subprocess

from support.witness import Service

CONFIG = """[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""
NEW = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"


class OpenSsl(Service):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.last = folder, None
        (folder / "tsa.cnf").write_text(CONFIG)
        for name in ("root", "other"):
            self.run(f"{NEW} -subj /CN={name} -keyout {name}.key -out {name}.pem")
        self.run(
            f"{NEW} -subj /CN=tsa -keyout tsa.key -out tsa.pem -CA root.pem -CAkey root.key "
            "-addext extendedKeyUsage=critical,timeStamping -addext basicConstraints=CA:FALSE"
        )

    def run(self, words):
        command = ["openssl", *words.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout

    def answer(self, path, body):
        (self.folder / "query").write_bytes(body)
        self.last = self.run("ts -reply -config tsa.cnf -queryfile query")
        return 200, self.last
