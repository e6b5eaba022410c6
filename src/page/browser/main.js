import { drawChart } from "./chart.js";
import { keepLive } from "./live-list.js";
for (const plot of document.querySelectorAll("[data-chart]")) {
    drawChart(plot, JSON.parse(plot.dataset.chart));
}
const list = document.getElementById("live");
const button = document.querySelector("#pause");
const status = document.getElementById("live-status");
if (list && button && status)
    keepLive(list, button, status);
// Empty fields would clutter an address that is meant to be shared.
for (const form of document.forms) {
    form.addEventListener("formdata", ({ formData }) => {
        for (const [name, value] of [...formData])
            if (value === "")
                formData.delete(name);
    });
}
