"""Serves all-MiniLM-L6-v2 at /v1/embeddings. `download FOLDER` fetches it; `serve FOLDER PORT` needs no network."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

command, folder = sys.argv[1:3]
files = ["tokenizer.json", "onnx/model.onnx"]

if command == "download":
    from huggingface_hub import hf_hub_download

    for name in files:
        hf_hub_download("Xenova/all-MiniLM-L6-v2", name, local_dir=folder)
    sys.exit()

import numpy
import onnxruntime
from tokenizers import Tokenizer

tokenizer = Tokenizer.from_file(f"{folder}/{files[0]}")
tokenizer.no_padding()
tokenizer.enable_truncation(256)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
model = onnxruntime.InferenceSession(f"{folder}/{files[1]}", options, providers=["CPUExecutionProvider"])


def embed(text):
    ids = numpy.array([tokenizer.encode(text).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    return model.run(None, inputs)[0][0].mean(axis=0).tolist()


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        self.answer(200, {})

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        if self.path != "/v1/embeddings":
            return self.answer(404, {})
        self.answer(200, {"data": [{"index": at, "embedding": embed(text)} for at, text in enumerate(texts)]})


HTTPServer(("127.0.0.1", int(sys.argv[3])), Handler).serve_forever()
