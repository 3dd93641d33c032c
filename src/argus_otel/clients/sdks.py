"""Where each SDK is patched."""

from argus_otel.clients.sdk import SDK


def _stainless(distribution: str, oldest: str, package: str, *constructors: str) -> SDK:
    base = f"{package}._base_client"
    return SDK(
        distribution,
        oldest,
        package,
        "stainless",
        points={
            f"{base}:SyncAPIClient.request": "request",
            f"{base}:AsyncAPIClient.request": "async_request",
            f"{base}:BaseClient._build_request": "build_request",
            f"{base}:SyncAPIClient._process_response": "process_response",
            f"{base}:AsyncAPIClient._process_response": "process_response",
        },
        doors=(f"{base}:SyncAPIClient.post", f"{base}:AsyncAPIClient.post"),
        last_doors=tuple(f"{package}:{name}.__init__" for name in constructors),
    )


_GEMINI = "google.genai._api_client:BaseApiClient"
_GAOS = "google.genai._gaos"
_LITELLM = "litellm.llms.custom_httpx.http_handler"

SDKS = (
    _stainless("openai", "2.20", "openai", "OpenAI", "AsyncOpenAI"),
    _stainless(
        "anthropic",
        "0.125",
        "anthropic",
        *(f"{kind}Anthropic{cloud}" for kind in ("", "Async") for cloud in ("", "Bedrock", "Vertex")),
    ),
    SDK(
        "google-genai",
        "2.34",
        "google.genai",
        "gemini",
        points={
            f"{_GEMINI}._request": "request",
            f"{_GEMINI}._async_request": "async_request",
            f"{_GEMINI}._request_once": "attempt",
            f"{_GEMINI}._async_request_once": "attempt",
        },
        doors=(f"{_GEMINI}._build_request",),
        last_doors=("google.genai:Client.__init__",),
    ),
    SDK(
        "google-genai",
        "2.34",
        f"{_GAOS}.basesdk",
        "gemini",
        points={
            f"{_GAOS}.basesdk:BaseSDK.do_request": "interaction",
            f"{_GAOS}.basesdk:AsyncBaseSDK.do_request_async": "async_interaction",
            f"{_GAOS}._hooks.sdkhooks:SDKHooks.before_request": "interaction_attempt",
            f"{_GAOS}._hooks.asyncsdkhooks:AsyncSDKHooks.before_request": "interaction_attempt",
        },
        last_doors=(f"{_GAOS}.basesdk:BaseSDK.__init__", f"{_GAOS}.basesdk:AsyncBaseSDK.__init__"),
    ),
    SDK(
        "botocore",
        "1.40",
        "botocore.client",
        "bedrock",
        points={"botocore.client:BaseClient._make_request": "request"},
        doors=("botocore.client:BaseClient._make_api_call",),
        last_doors=("botocore.client:BaseClient.__init__",),
    ),
    SDK(
        "aiobotocore",
        "2.25",
        "aiobotocore.client",
        "bedrock",
        points={"aiobotocore.client:AioBaseClient._make_request": "async_request"},
        doors=("aiobotocore.client:AioBaseClient._make_api_call",),
        last_doors=("botocore.client:BaseClient.__init__",),
    ),
    SDK(
        "litellm",
        "1.85",
        "litellm",
        "litellm",
        points={f"{_LITELLM}:HTTPHandler.post": "post", f"{_LITELLM}:AsyncHTTPHandler.post": "async_post"},
        doors=tuple(
            f"litellm:{kind}{name}" for kind in ("", "a") for name in ("completion", "embedding", "responses")
        ),
    ),
)


def _aid(trigger: str, adapter: str, wrapper: str, *paths: str) -> SDK:
    return SDK("", "", trigger, adapter, {f"{trigger}:{path}": wrapper for path in paths})


# These only add to the points above, so it is no fault if a version lacks one.
AIDS = (
    _aid("botocore.client", "bedrock", "new_client", "BaseClient.__init__"),
    _aid("botocore.auth", "litellm", "sign", "SigV4Auth.add_auth"),
    _aid("websockets.sync.client", "side_doors", "websocket", "parse_uri"),
    _aid("websockets.asyncio.client", "side_doors", "websocket", "parse_uri"),
    _aid(
        "agents.tracing.processors",
        "side_doors",
        "agents_traces",
        "BackendSpanExporter._export_with_deadline",
    ),
    _aid("litellm", "side_doors", "litellm_route", "ocr", "aocr"),
    _aid(
        "litellm.llms.custom_httpx.aiohttp_handler",
        "side_doors",
        "litellm_route",
        "BaseLLMAIOHTTPHandler._make_common_async_call",
    ),
    _aid(
        "litellm.llms.bedrock.audio_transcription",
        "side_doors",
        "litellm_route",
        "BedrockAudioTranscriptionRustDispatch.audio_transcriptions",
        "BedrockAudioTranscriptionRustDispatch.async_audio_transcriptions",
    ),
)
