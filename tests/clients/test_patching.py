import logging

import botocore.client
import openai
import pytest
from openai._base_client import BaseClient, SyncAPIClient

from argus_otel import PHIBlockedError
from tests.clients.drivers import AWS_KEYS, aws_session, user


def chat(client):
    return client.chat.completions.create(model="gpt-4o", messages=user("Paid?"))


def test_a_client_made_earlier_is_traced_until_uninstrumented(argus, provider):
    client, original = openai.OpenAI(base_url=provider.url, api_key="key"), vars(SyncAPIClient)["request"]
    capture = argus()
    chat(client)
    capture.close()
    chat(client)
    assert len(capture.calls) == 1
    assert vars(SyncAPIClient)["request"] is original


def move(monkeypatch, owner, name):
    """Make the attribute work for the SDK, but be missing from the class, as after a rename."""
    method = getattr(owner, name)
    monkeypatch.delattr(owner, name)
    fallback = getattr(owner, "__getattr__", object.__getattribute__)

    def find(self, wanted):
        return method.__get__(self) if wanted == name else fallback(self, wanted)

    monkeypatch.setattr(owner, "__getattr__", find, raising=False)


@pytest.mark.parametrize("point", [(BaseClient, "_build_request"), (SyncAPIClient, "request")])
def test_a_moved_patch_point_is_reported_once_and_enforcement_sends_nothing(
    argus, provider, monkeypatch, caplog, point
):
    monkeypatch.setattr("argus_otel.errors._said", set())
    move(monkeypatch, *point)
    client = openai.OpenAI(base_url=provider.url, api_key="key")

    argus()
    assert chat(client).choices == chat(client).choices
    assert [record.levelno for record in caplog.records if "openai" in record.message] == [logging.WARNING]

    argus(phi_mode="tokenize")
    with pytest.raises(PHIBlockedError, match="version of openai is not supported"):
        chat(client)
    assert len(provider.requests) == 2


def test_a_moved_point_in_botocore_stops_bedrock_alone(argus, provider, monkeypatch):
    move(monkeypatch, botocore.client.BaseClient, "_make_request")
    argus(phi_mode="block")

    def client(service):
        return aws_session(False).create_client(service, "us-east-1", endpoint_url=provider.url, **AWS_KEYS)

    client("dynamodb").list_tables()
    with pytest.raises(PHIBlockedError):
        client("bedrock-runtime").invoke_model(modelId="model", body="{}")
    assert len(provider.requests) == 1
