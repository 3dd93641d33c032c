"""The frame that the dashboards share, and their three kinds of panel."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models

from grafana.source.figures import AGENT, MODEL, SERVICE, WORKFLOW

VARIABLES = {"service": SERVICE, "workflow": WORKFLOW, "agent": AGENT, "model": MODEL}
# Grafana escapes the values of a multi-value variable for PromQL only when no format is named.
FILTERS = tuple(f'{label}=~"${name}"' for name, label in VARIABLES.items())

_PROMETHEUS = styles.DataSourceRef(type_val="prometheus", uid="${datasource}")


@dataclass(frozen=True)
class Scale:
    unit: str
    decimals: int | None = None
    colour: str = "blue"
    steps: tuple[tuple[float, str], ...] = ()
    top: float | None = None


def board(uid: str, title: str, description: str, panels: list) -> dashboard.Dashboard:
    source = dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus")
    built = (
        dashboard.Dashboard(f"ARGUS: {title}")
        .uid(uid)
        .description(description)
        .tags(["argus"])
        .time("now-1h", "now")
        .refresh("1m")
        .with_variable(source)
        .with_variable(dashboard.ConstantVariable("traces").value("http://localhost:16686"))
        .link(
            dashboard.DashboardLink("ARGUS")
            .type("dashboards")
            .tags(["argus"])
            .include_vars(True)
            .keep_time(True)
        )
        .link(dashboard.DashboardLink("Traces").type("link").url("${traces:raw}/search").target_blank(True))
    )
    for name, label in VARIABLES.items():
        built.with_variable(_variable(name, label))
    for number, panel in enumerate(panels, 1):
        built.with_panel(panel.id(number))
    return built


def _variable(name: str, label: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(name)
        .label(name.capitalize())
        .datasource(_PROMETHEUS)
        .query(f'label_values({{__name__=~"argus_calls_total|argus_runs_total"}}, {label})')
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.ALPHABETICAL_ASC)
        .multi(True)
        .include_all(True)
        .all_value(".*")  # also matches series without the label
        .allow_custom_value(False)
        .current(models.VariableOption(text="All", value="$__all"))
    )


def number(title: str, description: str, query: str, scale: Scale, *, legend: str = "", width: int = 6):
    """One figure for the whole time range, or one for each `legend`."""
    panel = stat.Panel().graph_mode(styles.BigValueGraphMode.NONE).reduce_options(_last()).height(5)
    if legend:
        panel.text_mode(styles.BigValueTextMode.VALUE_AND_NAME)
    return _describe(panel, title, description, scale, width).with_target(_target(query, legend).instant())


def bars(title: str, description: str, query: str, scale: Scale, legend: str, *, width: int = 12):
    """A bar for each `legend`, for the whole time range."""
    panel = (
        bargauge.Panel()
        .orientation(styles.VizOrientation.HORIZONTAL)
        .display_mode(styles.BarGaugeDisplayMode.BASIC)
        .reduce_options(_last())
        .display_name(re.sub(r"{{(\w+)}}", r"${__field.labels.\1}", legend))  # or a lone bar has no name
        .height(9)
    )
    target = _target(f"sort_desc({query})", legend).instant()
    return _describe(panel, title, description, scale, width).with_target(target)


def trend(title: str, description: str, query: str, scale: Scale, legend: str, *, width: int = 12):
    """A point for each interval that has evidence."""
    panel = (
        timeseries.Panel()
        .interval("1m")  # the SDK's export interval
        .max_data_points(120)
        .show_points(styles.VisibilityMode.ALWAYS)
        .legend(common.VizLegendOptions().show_legend(True).placement(styles.LegendPlacement.BOTTOM))
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI))
        .height(9)
    )
    if scale.steps:
        dashed = styles.GraphThresholdsStyleMode.DASHED
        panel.thresholds_style(common.GraphThresholdsStyleConfig().mode(dashed))
    return _describe(panel, title, description, scale, width).with_target(_target(query, legend).range())


def linked(panel, tags: dict[str, str]):
    """Makes each service of a panel a link to its spans with these attributes, in Jaeger."""
    url = (
        "${traces:raw}/search?service=${__field.labels.job:percentencode}"
        f"&tags={quote(json.dumps(tags))}&start=${{__from}}000&end=${{__to}}000&lookback=custom"
    )
    return panel.data_links([dashboard.DashboardLink("Show traces").url(url).target_blank(True)])


def _describe(panel, title: str, description: str, scale: Scale, width: int):
    steps = [
        models.Threshold(value=value, color=colour) for value, colour in [(None, scale.colour), *scale.steps]
    ]
    panel.title(title).description(description).datasource(_PROMETHEUS).span(width).unit(scale.unit).min(0)
    panel.thresholds(dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(steps))
    # Without this, an empty panel takes the colour of the lowest threshold and looks like a verdict.
    unmeasured = models.DashboardSpecialValueMapOptions(
        match=models.SpecialValueMatch.NULL_AND_NAN,
        result=models.ValueMappingResult(text="No data", color="text"),
    )
    panel.no_value("No data").mappings([models.SpecialValueMap(options=unmeasured)])
    if scale.decimals is not None:
        panel.decimals(scale.decimals)
    if scale.top is not None:
        panel.max(scale.top)
    return panel


def _target(query: str, legend: str) -> prometheus.Dataquery:
    expression = " ".join(query.split()).replace("( ", "(").replace(" )", ")")
    return prometheus.Dataquery().ref_id("A").datasource(_PROMETHEUS).expr(expression).legend_format(legend)


def _last() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["last"]).values(False)
