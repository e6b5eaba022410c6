import { shellWord } from "../shell.js";

/** Each of these would overrule the demo's config file in a second terminal. */
const OVERRIDING_VARIABLES = ["DATABASE_URL", "DECILOG_DATA_DIR", "DECILOG_REQUIRE_DATABASE"];

export function demoBanner(adminUrl: string, configFile: string, env: NodeJS.ProcessEnv): string {
  const emptied = OVERRIDING_VARIABLES.filter((name) => env[name]).map((name) => `${name}= `);
  const decilog = `${emptied.join("")}decilog --config ${shellWord(configFile)}`;
  return `
Open ${adminUrl}

All of the data is synthetic: an invented shop, and a mock in place of its models. Look for

  a silent upgrade          sorter-latest began to answer as sorter-2.4
  a drift                   refund_reason has turned to "damaged"
  an over-confident model   refund_fraud is right less often than it says
  a burst of 429s           two days ago, now, and every three minutes
  a gate and its alarm      review_spam got a proven threshold four days ago, and spammers have since fooled it
  a cheaper candidate       sorter-mini shadows refund_fraud
  a dynamic question        best_article has other options on every call
  a family                  result_0 to result_3 are shown as result_*

To label some decisions yourself, open ${adminUrl}/review

In another terminal:

  ${decilog} report refund_fraud
  ${decilog} compare refund_fraud
  ${decilog} sql "select question_name, answer, count(*) from answers group by 1, 2 order by 1, 3 desc"

Ctrl-C stops the demo and deletes its data.`;
}
