import openai
import pytest

from tests.support.provider import Reply, chat_reply


@pytest.fixture
def client(provider):
    with openai.OpenAI(api_key="none", base_url=f"{provider.url}/v1", max_retries=0) as client:
        yield client


@pytest.fixture
def ask(provider, client):
    """`ask(prompt or messages, answer or Reply)` makes one real call and returns the answer's text."""

    def ask(prompt, answer="OK", model="gpt-4o", **options):
        provider.reply(answer if isinstance(answer, Reply) else chat_reply(answer, model=model))
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        return (
            client.chat.completions.create(model=model, messages=messages, **options)
            .choices[0]
            .message.content
        )

    return ask
