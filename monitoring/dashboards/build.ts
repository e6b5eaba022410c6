import { writeFileSync } from "node:fs";
import { dashboardFiles } from "./files.js";

for (const { url, json } of dashboardFiles()) writeFileSync(url, json);
