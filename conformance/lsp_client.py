"""A small client of the Language Server Protocol, for the tests and the benchmark."""

import json
import os
import select
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = Any

PATIENCE = 120  # Seconds, after which a silent server counts as stalled.


class Refusal(Exception):
    """An error response."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def encode(**message: Json) -> bytes:
    return frame(json.dumps({"jsonrpc": "2.0", **message}).encode())


def position(line: int, character: int) -> Json:
    return {"line": line, "character": character}


class Client:
    def __init__(self, program: str | Path, flags: Sequence[str] = ()) -> None:
        self.process = subprocess.Popen(
            [program, "lsp", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.unread = b""
        self.unclaimed: list[Json] = []  # Messages that came while another was awaited.
        self.last_id = 0
        self.versions: dict[Path, int] = {}

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.input.close()
        self.output.close()

    def write(self, data: bytes) -> None:
        while data:
            data = data[self.input.write(data) :]

    def send(self, **message: Json) -> None:
        self.write(encode(**message))

    def receive(self) -> Json:
        while True:
            header, found, rest = self.unread.partition(b"\r\n\r\n")
            if found and len(rest) >= (size := int(header.removeprefix(b"Content-Length: "))):
                self.unread = rest[size:]
                return json.loads(rest[:size])
            if not select.select([self.output], [], [], PATIENCE)[0]:
                raise TimeoutError("the server is silent")
            if not (more := os.read(self.output.fileno(), 1 << 20)):
                raise EOFError("the server has ended")
            self.unread += more

    def wait_for(self, is_wanted: Callable[[Json], bool]) -> Json:
        for index, message in enumerate(self.unclaimed):
            if is_wanted(message):
                return self.unclaimed.pop(index)
        while not is_wanted(message := self.receive()):
            self.unclaimed.append(message)
        return message

    def notify(self, method: str, **parameters: Json) -> None:
        self.send(method=method, params=parameters)

    def start_request(self, method: str, **parameters: Json) -> int:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=parameters)
        return self.last_id

    def result_of(self, number: int | None) -> Json:
        response = self.wait_for(lambda each: "method" not in each and each["id"] == number)
        if "error" in response:
            raise Refusal(response["error"])
        return response["result"]

    def request(self, method: str, **parameters: Json) -> Json:
        return self.result_of(self.start_request(method, **parameters))

    def ask(self, method: str, path: Path, **parameters: Json) -> Json:
        document = {"uri": path.as_uri()}
        return self.request(f"textDocument/{method}", textDocument=document, **parameters)

    def initialize(self, root: Path, capabilities: Json = None, options: Json = None) -> Json:
        result = self.request(
            "initialize",
            processId=None,
            rootUri=root.as_uri(),
            capabilities=capabilities or {},
            initializationOptions=options,
        )
        self.notify("initialized")
        return result

    def next_version(self, path: Path) -> Json:
        self.versions[path] = self.versions.get(path, 0) + 1
        return {"uri": path.as_uri(), "version": self.versions[path]}

    def open(self, path: Path, text: str) -> None:
        document = {**self.next_version(path), "languageId": "amdgpu", "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def change_message(self, path: Path, text: str, start: Json = None, end: Json = None) -> bytes:
        """Without a start, the text replaces the whole document."""
        change: Json = {"text": text}
        if start:
            change["range"] = {"start": start, "end": end or start}
        parameters = {"textDocument": self.next_version(path), "contentChanges": [change]}
        return encode(method="textDocument/didChange", params=parameters)

    def change(self, path: Path, text: str, start: Json = None, end: Json = None) -> None:
        self.write(self.change_message(path, text, start, end))

    def diagnostics(self, path: Path) -> Json:
        """The next that are published for the present version."""

        def is_wanted(message: Json) -> bool:
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            found = message["params"]
            return (found["uri"], found.get("version")) == (path.as_uri(), self.versions.get(path))

        return self.wait_for(is_wanted)["params"]["diagnostics"]
