"""Records a call to a model in this process, then its true label. Needs only the standard library.

DECILOG_URL=http://127.0.0.1:8801 python3 examples/log_exchange.py
"""

import json
import os
import time
import urllib.error
import urllib.request

URL = os.environ.get("DECILOG_URL", "http://127.0.0.1:8801")
KEY = os.environ.get("DECILOG_KEY")


def post(path, body):
    headers = {"Content-Type": "application/json"}
    if KEY:
        headers["Authorization"] = f"Bearer {KEY}"
    call = urllib.request.Request(URL + path, json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(call, timeout=10) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        raise SystemExit(f"{path}: HTTP {error.code}: {error.read().decode()}")
    except OSError as error:
        raise SystemExit(f"{URL}: {error}")


def decide(request):
    """Stands in for your model: a request goes in, and the bare answers come out."""
    return {"fraud": {"type": "noul", "noul": 0.12}}


request = {
    "state": {"refund_id": "rf-1001", "amount": 129.5},
    "questions": {"fraud": {"type": "noul", "instructions": "Is this refund request fraudulent?"}},
}
started = time.perf_counter()
answers = decide(request)
latency_ms = (time.perf_counter() - started) * 1000

ids = post("/v1/exchanges", {
    "format": "systemone",
    "request": request,
    "response": answers,
    "model": "acme/refund-check@4f2a9c1",
    "latency_ms": latency_ms,
    "external_ref": "rf-1001",
})
print(json.dumps(ids))

# Later, when the truth is known.
print(json.dumps(post("/v1/outcomes", {"decision_id": ids["decision_ids"][0], "label": False})))
