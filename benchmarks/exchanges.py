"""Replay recorded provider calls through the real SDKs, and compare our token counts with the billed ones.

python -m benchmarks.exchanges DATA
"""

import base64
import json
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import anthropic
import botocore.session
import openai
from google import genai
from google.oauth2.credentials import Credentials

from tests.support.capture import Capture
from tests.support.provider import Provider, Reply

USAGE = ("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens")


def call_openai(url, row):
    request = dict(row["request"])
    named = {name: request.pop(name) for name in ("model", "messages", "input", "stream") if name in request}
    if "/deployments/" in row["path"]:
        client = openai.AzureOpenAI(azure_endpoint=url, api_key="key", api_version="2024-10-21")
    else:
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="key")
    endpoint = {
        "chat": client.chat.completions,
        "responses": client.responses,
        "embeddings": client.embeddings,
    }
    return endpoint[row["api"].partition(".")[2]].create(**named, extra_body=request), named.get("stream")


def call_anthropic(url, row):
    request = dict(row["request"])
    named = {
        name: request.pop(name) for name in ("model", "messages", "max_tokens", "stream") if name in request
    }
    client = anthropic.Anthropic(base_url=url, api_key="key", timeout=60)
    return client.messages.create(**named, extra_body=request), named.get("stream")


def call_bedrock(url, row):
    keys = {"aws_access_key_id": "key", "aws_secret_access_key": "secret"}
    client = botocore.session.get_session().create_client(
        "bedrock-runtime", "us-east-1", endpoint_url=url, **keys
    )
    request = row["request"] | {"modelId": unquote(row["path"].split("/")[2])}
    if row["path"].endswith("-stream"):
        return client.converse_stream(**request)["stream"], True
    return client.converse(**request), False


def call_gemini(url, row):
    place = {"project": "project", "location": "us-central1", "http_options": {"base_url": url}}
    client = genai.Client(vertexai=True, credentials=Credentials("token"), **place)
    model, method = re.search(r"models/(.+):(\w+)", row["path"]).groups()
    if method.startswith("stream"):
        return list(
            client.models.generate_content_stream(model=model, contents=row["request"]["contents"])
        ), False
    return client.models.generate_content(model=model, contents=row["request"]["contents"]), False


CALLS = {"openai": call_openai, "anthropic": call_anthropic, "bedrock": call_bedrock, "gemini": call_gemini}


def replay(provider, row):
    """The token counts on each exported span that has any, and the number of our call spans."""
    body = row["body"].encode() if "body" in row else base64.b64decode(row["body_base64"])
    provider.reset()
    provider.reply(Reply(body, row["status"], row["content_type"]))
    capture = Capture()
    with suppress(openai.APIStatusError):
        result, is_stream = CALLS[row["api"].partition(".")[0]](provider.url, row)
        if is_stream:
            list(result)
    capture.close()
    counts = [tuple(map(span.attributes.get, USAGE)) for span in capture.spans]
    return [pair for pair in counts if pair != (None, None)], len(capture.calls)


def main(data):
    rows = [json.loads(line) for line in (Path(data) / "exchanges.jsonl").read_text().splitlines()]
    exact, total = Counter(), Counter(row["api"] for row in rows)
    with Provider() as provider:
        for number, row in enumerate(rows, 1):
            billed = [pair for pair in [(row["input_tokens"], row["output_tokens"])] if pair != (None, None)]
            if (seen := replay(provider, row)) == (billed, 1):
                exact[row["api"]] += 1
            else:
                print(f"line {number}: billed {billed}, exported {seen}")
    for api, count in total.items():
        print(f"{api:20} {exact[api]} of {count} exact")
    return exact != total


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
