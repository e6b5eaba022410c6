import { drawChart } from "./chart.js";
import { bindKeys } from "./keys.js";
import { keepLive } from "./live-list.js";
import { followSlider } from "./slider.js";

for (const plot of document.querySelectorAll<HTMLElement>("[data-chart]")) {
  drawChart(plot, JSON.parse(plot.dataset.chart as string));
}

const list = document.getElementById("live");
const button = document.querySelector<HTMLButtonElement>("#pause");
const status = document.getElementById("live-status");
if (list && button && status) keepLive(list, button, status);

const slider = document.querySelector<HTMLInputElement>("input[type=range]");
if (slider) followSlider(slider, [...document.querySelectorAll<HTMLElement>("[data-threshold]")]);

const shortcuts = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")];
if (shortcuts.length > 0) bindKeys(shortcuts);

// A click anywhere in such a row follows its first link. A link laid over the row would keep its text from being selected.
addEventListener("click", (event) => {
  const target = event.target as Element;
  if (target.closest("a") || getSelection()?.type === "Range") return;
  target.closest("table.opens tbody tr")?.querySelector("a")?.dispatchEvent(new MouseEvent("click", event));
});

// Empty fields would clutter an address that is meant to be shared.
for (const form of document.forms) {
  form.addEventListener("formdata", ({ formData }) => {
    const filled = [...formData].filter(([, value]) => value !== "");
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of filled) formData.append(name, value);
  });
}
