import * as barchart from "@grafana/grafana-foundation-sdk/barchart";
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as table from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

export type Target = Parameters<stat.PanelBuilder["withTarget"]>[0];

/** One look for the panels of both dashboards, and a variable that lets either use any data source of its type. */
export class PanelKit {
  readonly datasource: common.DataSourceRef;

  constructor(private readonly type: string) {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Grafana fills it in.
    this.datasource = { type, uid: "${datasource}" };
  }

  dashboard(uid: string, title: string): dashboard.DashboardBuilder {
    return new dashboard.DashboardBuilder(title)
      .uid(uid)
      .tags(["decilog"])
      .tooltip(dashboard.DashboardCursorSync.Crosshair)
      .link(
        new dashboard.DashboardLinkBuilder("decilog").type(dashboard.DashboardLinkType.Dashboards).tags(["decilog"]),
      )
      .withVariable(new dashboard.DatasourceVariableBuilder("datasource").label("Data source").type(this.type));
  }

  variable(name: string, label: string, query: string): dashboard.QueryVariableBuilder {
    return new dashboard.QueryVariableBuilder(name)
      .label(label)
      .datasource(this.datasource)
      .query(query)
      .allowCustomValue(false)
      .refresh(dashboard.VariableRefresh.OnTimeRangeChanged);
  }

  stat(title: string, unit: string, ...targets: Target[]): stat.PanelBuilder {
    return new stat.PanelBuilder()
      .title(title)
      .datasource(this.datasource)
      .targets(targets)
      .unit(unit)
      .colorMode(common.BigValueColorMode.None)
      .graphMode(common.BigValueGraphMode.None)
      .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
      .height(4)
      .span(4);
  }

  lines(title: string, unit: string, ...targets: Target[]): timeseries.PanelBuilder {
    return new timeseries.PanelBuilder()
      .title(title)
      .datasource(this.datasource)
      .targets(targets)
      .unit(unit)
      .min(0)
      .fillOpacity(10)
      .legend(legend())
      .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
      .height(8)
      .span(12);
  }

  stacked(title: string, unit: string, ...targets: Target[]): timeseries.PanelBuilder {
    return this.lines(title, unit, ...targets)
      .fillOpacity(50)
      .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
  }

  bars(title: string, unit: string, target: Target): barchart.PanelBuilder {
    return new barchart.PanelBuilder()
      .title(title)
      .datasource(this.datasource)
      .withTarget(target)
      .unit(unit)
      .min(0)
      .legend(legend())
      .height(8)
      .span(12);
  }

  table(title: string, target: Target): table.PanelBuilder {
    return new table.PanelBuilder()
      .title(title)
      .datasource(this.datasource)
      .withTarget(target)
      .overrideByName("Cost", inUnit("currencyUSD"))
      .height(8)
      .span(12);
  }
}

export function inUnit(value: string): dashboard.DynamicConfigValue[] {
  return [{ id: "unit", value }];
}

/** For unpriced calls, which are drawn beside money. */
export const AS_COUNT_ON_RIGHT = [...inUnit("short"), { id: "custom.axisPlacement", value: "right" }];

function legend(): common.VizLegendOptionsBuilder {
  return new common.VizLegendOptionsBuilder().showLegend(true);
}
