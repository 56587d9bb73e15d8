"""TLS and SASL in front of the mock broker, which has neither."""

import select
import socket
import socketserver
import ssl
import struct
import threading
from contextlib import suppress

import trustme
from scramp import ScramException, ScramMechanism

API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE = 18, 17, 36
AUTHENTICATION_FAILED = 58
USER, PASSWORD = "ada", "an invented password"


class Gateway(socketserver.ThreadingTCPServer):
    """Passes nothing but ApiVersions to the broker until a client has signed in."""

    daemon_threads = True

    def __init__(self, broker, mechanism, folder):
        super().__init__(("127.0.0.1", 0), _Connection)
        authority = trustme.CA()
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self.mechanism, self.upstream = mechanism, broker.address
        broker.advertise(*self.server_address)
        self.env = broker.env | {
            "UMORE_KAFKA": f"127.0.0.1:{self.server_address[1]}",
            "UMORE_KAFKA_CA": str(folder / "ca.pem"),
            "UMORE_KAFKA_SASL": mechanism,
            "UMORE_KAFKA_USERNAME": USER,
            "UMORE_KAFKA_PASSWORD": PASSWORD,
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        host, port = self.server.upstream.split(":")
        with (
            suppress(OSError, EOFError),
            self.server.tls.wrap_socket(self.request, server_side=True) as self.client,
            socket.create_connection((host, int(port))) as self.broker,
        ):
            if self._sign_in():
                self._relay()

    def _sign_in(self):
        mechanism, scram = self.server.mechanism, None
        while True:
            request = _read_frame(self.client)
            kind, version, serial, name_size = struct.unpack_from(">hh4sh", request)
            token = request[10 + name_size + 4 :]
            if kind == API_VERSIONS:
                _write_frame(self.broker, request)
                _write_frame(self.client, _offering_sasl(_read_frame(self.broker)))
            elif kind == SASL_HANDSHAKE:
                offer = struct.pack(">hih", 0, 1, len(mechanism)) + mechanism.encode()
                _write_frame(self.client, serial + offer)
            elif kind != SASL_AUTHENTICATE:
                return False
            elif mechanism == "PLAIN":
                known = token.decode().split("\0")[1:] == [USER, PASSWORD]
                return self._answer(serial, version, "" if known else None)
            elif scram is None:
                kit = ScramMechanism(mechanism)
                scram = kit.make_server(lambda _, kit=kit: kit.make_auth_info(PASSWORD, 4096))
                scram.set_client_first(token.decode())
                self._answer(serial, version, scram.get_server_first())
            else:
                try:
                    scram.set_client_final(token.decode())
                except ScramException:
                    return self._answer(serial, version, None)
                return self._answer(serial, version, scram.get_server_final())

    def _answer(self, serial, version, token):
        error = AUTHENTICATION_FAILED if token is None else 0
        data = (token or "").encode()
        body = struct.pack(">hhi", error, -1, len(data)) + data + bytes(8 if version else 0)
        _write_frame(self.client, serial + body)
        return token is not None

    def _relay(self):
        other = {self.client: self.broker, self.broker: self.client}
        while True:
            for source in select.select(list(other), [], [])[0]:
                if not (data := source.recv(1 << 16)):
                    return
                other[source].sendall(data)


def _offering_sasl(response):
    error, count = struct.unpack_from(">hi", response, 4)
    if error:
        return response
    added = struct.pack(">6h", SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 1)
    return response[:6] + struct.pack(">i", count + 2) + added + response[10:]


def _read_frame(connection):
    return _read(connection, int.from_bytes(_read(connection, 4)))


def _read(connection, size):
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise EOFError
        data += more
    return data


def _write_frame(connection, frame):
    connection.sendall(len(frame).to_bytes(4) + frame)
