"""OpenTelemetry's logs API, which moved in 1.46. The old name warns, and 1.45 lacks the new one."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("opentelemetry.logs"):
    from opentelemetry import logs
    from opentelemetry.logs import Logger, LoggerProvider, LogRecord, SeverityNumber
    from opentelemetry.sdk import logs as sdk_logs
else:
    from opentelemetry import _logs as logs
    from opentelemetry._logs import Logger, LoggerProvider, LogRecord, SeverityNumber
    from opentelemetry.sdk import _logs as sdk_logs

__all__ = ["LogRecord", "Logger", "LoggerProvider", "SeverityNumber", "logs", "sdk_logs"]
