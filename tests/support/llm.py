"""A loopback server that speaks like a language model's. It says yes to whatever mentions an owl."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from seekers_gui.core.records import Topic
from seekers_gui.engine.teacher.items import decoys


def mentions_owls(item):
    return "owl" in " ".join(item.get(name, "") for name in ("title", "anchor", "text")).lower()


def completion(content, prompt_tokens=100):
    return {
        "model": "sage-2027",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 10},
    }


class LlmServer:
    """`intercept` gets each request's JSON, and may return a status, a body and headers to send in its place."""

    def __init__(self):
        self.judge = mentions_owls
        self.intercept = lambda _: None
        self.requests, self.headers, self.paths = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = {"llm_url": self.url, "llm_model": "sage"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def items(self):
        return [item for request in self.requests for item in items_of(request)]

    def teach_bees(self, practice_web):
        """Makes it know the practice web's topic, and reject the relevant pages whose address has an odd length."""

        def judge(item):
            if "url" not in item:
                return item["title"] not in dict(decoys(Topic()))
            return practice_web.is_relevant(item["url"]) and len(item["url"]) % 2 == 0

        self.judge = judge

    def answer(self, request):
        answers = [
            {"id": item["id"], "reason": "As I <b>read</b> it.", "relevant": "yes" if self.judge(item) else "no"}
            for item in items_of(request)
        ]
        return 200, completion(json.dumps({"answers": answers}))


def items_of(request):
    return json.loads(request["messages"][-1]["content"]).get("items", [])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.model.headers.append(dict(self.headers))
        self._send(200, {"object": "list", "data": [{"id": "sage"}, {"id": "fool"}]})

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        model.headers.append(dict(self.headers))
        model.paths.append(self.path)
        self._send(*(model.intercept(request) or model.answer(request)))

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def _send(self, status, reply, headers=()):
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
