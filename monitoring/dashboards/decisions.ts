import { GraphDrawStyle, StackingConfigBuilder, StackingMode } from "@grafana/grafana-foundation-sdk/common";
import {
  AnnotationQueryBuilder,
  type Dashboard,
  RowBuilder,
  TextBoxVariableBuilder,
} from "@grafana/grafana-foundation-sdk/dashboard";
import type { PanelBuilder as TimeSeriesBuilder } from "@grafana/grafana-foundation-sdk/timeseries";
import * as sql from "./decisions-sql.js";
import { AS_COUNT_ON_RIGHT, inUnit, PanelKit, type Target } from "./panels.js";

/** The SDK has no builder for Postgres queries. */
function query(rawSql: string, format: "table" | "time_series" = "table", refId = "A"): Target {
  return {
    build: () => ({ refId, format, rawSql, rawQuery: true, editorMode: "code", _implementsDataqueryVariant() {} }),
  };
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: Grafana fills it in.
const DECISION_URL = "${page:raw}/decisions/${__value.raw}";

export function decisionsDashboard(): Dashboard {
  const kit = new PanelKit("grafana-postgresql-datasource");
  const columns = (title: string, unit: string, rawSql: string): TimeSeriesBuilder =>
    kit
      .stacked(title, unit, query(rawSql, "time_series"))
      .drawStyle(GraphDrawStyle.Bars)
      .maxDataPoints(100)
      .interval("1m");

  return kit
    .dashboard("decilog-decisions", "decilog decisions")
    .time({ from: "now-7d", to: "now" })
    .withVariable(kit.variable("project", "Project", sql.VARIABLES.project))
    .withVariable(kit.variable("question", "Question", sql.VARIABLES.question))
    .withVariable(kit.variable("wording", "Wording", sql.VARIABLES.wording))
    .withVariable(kit.variable("model", "Served model", sql.VARIABLES.model))
    .withVariable(kit.variable("tag", "Tag", sql.VARIABLES.tag))
    .withVariable(new TextBoxVariableBuilder("page").label("decilog's page").defaultValue("http://localhost:8801"))
    .annotation(
      new AnnotationQueryBuilder()
        .name("Model changes")
        .datasource(kit.datasource)
        .enable(true)
        .iconColor("orange")
        .target(query(sql.MODEL_CHANGE_NOTES)),
    )

    .withPanel(
      kit.stat("Calls and cost", "short", query(sql.TOTALS)).overrideByName("Cost", inUnit("currencyUSD")).span(18),
    )
    .withPanel(kit.stat("Decisions", "short", query(sql.DECISION_COUNT)).span(6))

    .withRow(new RowBuilder("Volume and cost"))
    .withPanel(columns("Calls by model", "short", sql.CALLS_OVER_TIME))
    .withPanel(
      columns("Cost by model", "currencyUSD", sql.COST_OVER_TIME)
        .withTarget(query(sql.UNPRICED_OVER_TIME, "time_series", "Unpriced"))
        .overrideByQuery("Unpriced", [
          ...AS_COUNT_ON_RIGHT,
          { id: "custom.drawStyle", value: GraphDrawStyle.Line },
          { id: "custom.fillOpacity", value: 0 },
          { id: "custom.stacking", value: { mode: StackingMode.None } },
        ]),
    )
    .withPanel(kit.table("By model", query(sql.BY_MODEL)).span(8))
    .withPanel(
      kit
        .table("By question", query(sql.BY_QUESTION))
        .description("The 100 busiest. A call's cost is split over its questions. Chat and unread calls are left out.")
        .span(8),
    )
    .withPanel(kit.table("By the tag $tag", query(sql.BY_TAG)).description("The 100 dearest values.").span(8))

    .withRow(new RowBuilder("Failures"))
    .withPanel(columns("Failed calls", "short", sql.FAILURES_OVER_TIME).span(8))
    .withPanel(kit.table("Failures by upstream and code", query(sql.FAILURES_BY_CODE)).span(8))
    .withPanel(kit.table("Failures by tag", query(sql.FAILURES_BY_TAG)).span(8))

    .withRow(new RowBuilder("What changed"))
    .withPanel(kit.table("Model changes", query(sql.MODEL_CHANGES)))
    .withPanel(
      kit
        .table("Drift", query(sql.DRIFT))
        .description("The last 24 hours against the 7 days before. Shifted is empty with too few decisions."),
    )

    .withRow(new RowBuilder("The chosen question"))
    .withPanel(
      kit
        .table("By wording and served model", query(sql.QUALITY))
        .description("Accuracy and the scores come from random labels alone. `decilog sample` and /review draw those.")
        .overrideByRegexp("/^Accuracy/", inUnit("percentunit"))
        .height(5)
        .span(24),
    )
    .withPanel(
      columns("Answer mix", "short", sql.ANSWER_MIX)
        .description("Over all served models, so that an upgrade shows.")
        .stacking(new StackingConfigBuilder().mode(StackingMode.Percent)),
    )
    .withPanel(kit.bars("Probability of the answer, for the chosen wording and model", "short", query(sql.HISTOGRAM)))
    .withPanel(
      kit
        .bars("Calibration, for the chosen wording and model", "percentunit", query(sql.CALIBRATION))
        .description("From random labels. Where accuracy is the lower bar, the model is over-confident.")
        .max(1),
    )
    .withPanel(
      kit
        .table("Thresholds, for the chosen wording and model", query(sql.THRESHOLDS))
        .description("From random labels. To choose a threshold, use `decilog report --max-error`.")
        .overrideByRegexp("/^(Automated|Error)/", inUnit("percentunit")),
    )

    .withRow(new RowBuilder("Candidates for the chosen question, from shadows and the latest equal states"))
    .withPanel(
      kit
        .table("Whether to switch", query(sql.VERDICTS))
        .overrideByName("Agreement", inUnit("percentunit"))
        .overrideByName("Monthly difference", inUnit("currencyUSD"))
        .height(5)
        .span(24),
    )
    .withPanel(
      kit
        .table("Side by side", query(sql.SIDES))
        .overrideByName("Cost of 1,000", inUnit("currencyUSD"))
        .overrideByRegexp("/^(Accuracy|Automated|Unpriced)/", inUnit("percentunit"))
        .height(6)
        .span(24),
    )
    .withPanel(kit.table("Who said what", query(sql.WHO_SAID_WHAT)))
    .withPanel(
      kit
        .table("Latest disagreements", query(sql.DISAGREEMENTS))
        .overrideByName("Decision", [{ id: "links", value: [{ title: "Open in decilog", url: DECISION_URL }] }]),
    )
    .build();
}
