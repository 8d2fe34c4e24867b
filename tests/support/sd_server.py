"""A stand-in for stable-diffusion.cpp's sd-server that follows its published API. It draws plain rectangles.

It adds its process id and each request to `<model>.jsonl`. The prompts "hang" and "crash" do as they say.
"""

import argparse
import base64
import io
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image


def picture(width=64, height=48, kind="PNG"):
    data = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(data, kind)
    return base64.b64encode(data.getvalue()).decode()


def install(folder):
    """Writes a program that runs this file, and gives its path."""
    command = f'"{sys.executable}" "{__file__}"'
    if sys.platform == "win32":
        program, script = folder / "sd-server.bat", f"@{command} %*\n"
    else:
        program, script = folder / "sd-server", f'#!/bin/sh\nexec {command} "$@"\n'
    program.write_text(script)
    program.chmod(0o755)
    return program


def requests_to(model):
    record = Path(f"{model}.jsonl")
    return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []


def main():
    parser = argparse.ArgumentParser()
    for flag in ("--model", "--listen-ip", "--listen-port"):
        parser.add_argument(flag, required=True)
    options = parser.parse_args()
    if Path(options.model).read_bytes() != b"weights":
        sys.exit("[ERROR] main.cpp:92 - new_sd_ctx_t failed")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.path == "/sdapi/v1/txt2img"
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with open(f"{options.model}.jsonl", "a") as record:
                print(json.dumps(body | {"pid": os.getpid()}), file=record)
            if body["prompt"] == "hang":
                threading.Event().wait()
            if body["prompt"] == "crash":
                print("[ERROR] out of memory", flush=True)
                os._exit(1)
            self.send_response(200)
            self.end_headers()
            reply = {"images": [picture(body["width"], body["height"])], "parameters": body, "info": ""}
            self.wfile.write(json.dumps(reply).encode())

    ThreadingHTTPServer((options.listen_ip, int(options.listen_port)), Handler).serve_forever()


if __name__ == "__main__":
    main()
