"""What an attribute's key says about its value."""

import re
from enum import Enum, auto


class Rule(Enum):
    KEEP = auto()
    """Made by software, and of no use once masked."""
    STRUCTURAL = auto()
    """Kept, unless it has a space: then someone has put a sentence there."""
    MODEL = auto()
    """Masked only when sure, and not because a patient is called Claude."""
    CONTENT = auto()
    """A prompt or an answer. Dropped unless capture is on."""
    TRACERS_CONTENT = auto()
    """The same, under a key so plain that it counts only on the spans of a GenAI tracer."""
    PEER = auto()
    """An IP address that may be a patient's."""
    URL = auto()
    QUERY = auto()
    TEXT = auto()


# The first rule that matches the whole key applies.
_RULES = {
    Rule.KEEP: r"""
        user_agent\.original | http\.user_agent | code\.(file\.path|filepath|function\.name|function|namespace)
      | argus\.(conversation\.\w+ | tool_(calls|results)\.(ids|failed) | phi\.kinds)
    """,
    Rule.STRUCTURAL: r"""
        (server|network\.local|net\.host)\.\w+ | http\.(host|server_name|route|method|scheme|flavor|status_code)
      | http\.(request\.method|response\.status_code) | url\.(scheme|template|domain)
      | network\.(protocol\.\w+|transport|type) | net\.(peer\.name|transport) | [\w.]+\.port
      | (service|host|os|k8s|cloud|container|telemetry|otel|deployment|thread)\.(name|id|version|[\w.]+\.name)
      | (feature_flag|vcs)\.provider\.name | process\.\w*user\.name
      | [\w.]+[._](size|count|length|bytes|duration|ms|pid)
      | argus\.(attempts|stream\.closed_early|phi\.(response_)?clean|outcome\.correct)
      | argus\.run\.(calls|steps|(recovered_)?faults|asf|err|exact|escalated|partial)
      | rpc\.(system|service|method) | db\.(system(\.name)?|name|namespace|operation\.name|collection\.name)
      | (error|exception)\.type | exception\.escaped | code\.(line\.number|lineno) | event\.name
      | gen_ai\.(operation\.name | provider\.name | system | (response|tool\.call)\.id | (output|tool)\.type
               | (aggregated_)?usage\.[\w.]+ | request\.(max_tokens|seed) | response\.finish_reasons)
      | llm\.(token_count|cost|usage)\.[\w.]+ | (openinference|traceloop|langsmith)\.span\.kind
      | argus\.(garvis|cost)\.[\w.]+ | argus\.phi\.(status|confidence|mode|detector_version|count)
      | argus\.run\.(id|case_hash|key_fingerprint|cost\.\w+) | argus\.outcome\.source
    """,
    Rule.MODEL: r"(gen_ai\.(request|response)\.model | llm\.((request|response)\.)?model_name)",
    Rule.PEER: r"""
        (client|source|network\.peer)\.address | http\.client_ip | net\.peer\.ip | net\.sock\.peer\.addr
    """,
    Rule.URL: r"url\.(full|path|original) | http\.(url|target)",
    Rule.QUERY: r"url\.(query|fragment)",
    Rule.CONTENT: r"""
        (gen_ai|llm|traceloop|langsmith|langfuse|pydantic_ai|anthropic|litellm|weave|gcp\.vertex\.agent)
        # Names, roles and ids stay, so that tool calls can still be followed.
        (?! .*\.(role|name|id|type|version|(finish|stop)_reason|tool_call_id)$ (?<!metadata\.name)(?<!variable\.name) )
        (\.[^.]+)*? \.(
            (\w+_)?(prompts?|completions?|messages?|contents?|inputs?|outputs?|instructions?|results?|documents?)
          | choices? | arguments | args | query | text | reasoning | metadata | user | headers | properties
          | definitions | functions | tools | function_call | invocation_parameters | prompt_template | template
          | template_variables | extra_(body|query) | explanation | tool_(call_args|response) | llm_(request|response)
        )(\..*)?
      | gen_ai\.(prompt\.variable|tool\.\d+)\..* | traceloop\.association\..* | litellm\.guardrail\.response
      | (input|output)\.(value|documents|images)(\..*)?
      | (embedding\.(embeddings|invocation_parameters) | retrieval\.documents | reranker\.(query|\w+_documents))(\..*)?
      | mcp\.(request\.argument|response\.value)(\..*)?
      | db\.(query|search)\.(result\.(document|metadata|entity|vector)|embeddings\.vector)
    """,
    Rule.TRACERS_CONTENT: r"""
        metadata(\..*)? | hidden_params | guardrail_response
      | final_result | tool_arguments | tool_response | model_request_parameters | (all_messages_)?events
      | tool\.(parameters|json_schema)
      | llm\.(?!request\.|response\.|chat\.)\w+\.(?!(model|id)$).+  # LiteLLM's copy of the raw request and reply
    """,
}

_GENAI_TRACER = re.compile(r"openinference|litellm|pydantic[-_]ai|langsmith|langfuse|logfire\.openai")
_INFRASTRUCTURE = (
    *("service.", "telemetry.", "deployment.", "host.", "os.", "container.", "k8s.", "cloud.", "faas."),
    *("aws.", "azure.", "gcp.", "heroku.", "process.runtime.", "process.executable.", "process.owner"),
)
_CONTENT_EVENT = re.compile(r"(gen_ai|llm)\.(\w+\.message|choice|content\..*)")


def rule_of(key: str) -> Rule:
    # `re` compiles each pattern when a key first gets that far, which keeps it out of start-up.
    return next((rule for rule, keys in _RULES.items() if re.fullmatch(keys, key, re.VERBOSE)), Rule.TEXT)


def is_genai_tracer(scope: str) -> bool:
    return _GENAI_TRACER.search(scope) is not None


def logs_requests(scope: str) -> bool:
    """Whether this logger's debug records hold whole requests and replies."""
    return scope.startswith(
        ("openai.", "anthropic.", "google_genai.", "botocore.", "aiobotocore.", "LiteLLM")
    )


def names_infrastructure(resource_key: str) -> bool:
    """Backends tell processes apart by these, and a cloud account's number looks like a patient's."""
    return resource_key.startswith(_INFRASTRUCTURE)


def is_content_event(name: object) -> bool:
    """An event whose body and attributes, whatever their keys, are a prompt or an answer."""
    return isinstance(name, str) and _CONTENT_EVENT.fullmatch(name) is not None
