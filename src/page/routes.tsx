import { type Context, Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { NoSuchQuestion } from "../analysis/report/no-such-question.js";
import { type AdminEnv, authenticate, requireScope } from "../api/auth.js";
import { ApiError, errorReply } from "../api/errors.js";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";
import type { Log } from "../log.js";
import type { Database } from "../store/connection/database.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import { isSynthetic } from "../store/synthetic.js";
import { assetRoutes } from "./assets.js";
import { CHANGE_KEY_PATH, changeKey, changeKeyLink } from "./change-key.js";
import { compareView } from "./compare/compare.js";
import { decisionView } from "./decisions/decision.js";
import { decisionsView } from "./decisions/list.js";
import { errorView } from "./error-view.js";
import { failuresView } from "./failures/failures.js";
import { Links } from "./links.js";
import { overview } from "./overview/overview.js";
import { textIn } from "./parameters.js";
import { Layout } from "./parts/layout.js";
import { UnknownProject } from "./parts/unknown-project.js";
import { periodIn } from "./period.js";
import { questionView } from "./question/question.js";
import { fromThisSiteOnly, takeAnswer } from "./review/answer.js";
import { reviewView } from "./review/review.js";
import { reviewerOf } from "./review/reviewer.js";
import { isUnknownProject, type PageRequest, type View } from "./view.js";

export interface PageParts {
  database: Database;
  proxyUrl: string;
  currentConfig(): Config;
  log: Log;
}

const VIEWS: Record<string, (request: PageRequest, id: string) => Promise<View>> = {
  "/": overview,
  "/questions/:id?": questionView,
  "/compare/:id?": compareView,
  "/decisions": decisionsView,
  "/decisions/:id": decisionView,
  "/failures": failuresView,
};

const SELF = ["'self'"];
const NONE = ["'none'"];

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    formAction: SELF,
    baseUri: NONE,
    frameAncestors: NONE,
  },
  xFrameOptions: "DENY",
  // Under "no-referrer" a browser sends the page's own forms with `Origin: null`, like those of a foreign site.
  referrerPolicy: "same-origin",
  // Whether the host is for HTTPS alone is up to whoever terminates TLS.
  strictTransportSecurity: false,
});

/** It checks keys for itself, so that a refusal is a page too. */
export function pageRoutes({ database, proxyUrl, currentConfig, log }: PageParts): Hono<AdminEnv> {
  const known = authenticate(currentConfig);
  const reader = [headers, known, requireScope("read")] as const;
  const reviewer = [...reader, requireScope("write")] as const;

  function requestOf(context: Context<AdminEnv>): PageRequest {
    const query = new URL(context.req.url).searchParams;
    const allowedProjects = context.get("projects");
    const project = textIn(query, "project");
    if (project && allowedProjects && !allowedProjects.includes(project))
      throw new ApiError(403, "wrong_scope", "this key is for another project");
    const projects = project ? [project] : allowedProjects;
    const [config, period, links] = [context.get("config"), periodIn(query), linksOf(context)];
    return { database, proxyUrl, config, allowedProjects, projects, query, period, links };
  }

  async function show(context: Context<AdminEnv>, viewOf: (request: PageRequest) => Promise<View>): Promise<Response> {
    const request = requestOf(context);
    const [view, synthetic] = await Promise.all([viewOf(request), isSynthetic(database)]);
    const content = [isUnknownProject(request) && <UnknownProject request={request} />, view.content];
    return render(context, { ...view, content }, synthetic);
  }

  // Style sheets need no key, so that a refusal has them too.
  const app = new Hono<AdminEnv>().use("/assets/*", headers).use("/assets/:script{.+\\.js}", ...reader);
  app.route("/assets", assetRoutes());
  app.get(CHANGE_KEY_PATH, headers, known, changeKey);
  for (const [path, view] of Object.entries(VIEWS))
    app.get(path, ...reader, (context) => show(context, (request) => view(request, context.req.param("id") ?? "")));
  app.get("/review", ...reviewer, (context) => show(context, (request) => reviewView(request, reviewerOf(context))));
  app.post("/review", ...reviewer, fromThisSiteOnly, async (context) =>
    context.redirect(
      await takeAnswer(requestOf(context), reviewerOf(context), new URLSearchParams(await context.req.text())),
      303,
    ),
  );
  return app.onError(async (error, context) => {
    return render(context, await errorView(errorReply(withStatus(error), context, log), anotherKey(context)), false);
  });
}

function withStatus(error: Error): Error {
  if (error instanceof NoSuchQuestion) return new ApiError(404, "not_found", error.message);
  const isReadersSlip = error instanceof UserError && !(error instanceof DatabaseUnavailable);
  return isReadersSlip ? new ApiError(400, "invalid_request", error.message) : error;
}

function linksOf(context: Context): Links {
  const { pathname, searchParams } = new URL(context.req.url);
  return new Links(pathname, searchParams);
}

function anotherKey(context: Context<AdminEnv>): string {
  const links = linksOf(context);
  // Another key may be of another project.
  const returnTo = links.path === CHANGE_KEY_PATH ? context.req.query("to") : links.here({ project: null });
  return changeKeyLink(context.get("key"), returnTo ?? "/");
}

function render(context: Context<AdminEnv>, view: View, synthetic: boolean): Response | Promise<Response> {
  const { title, content, status } = view;
  const key = context.get("key");
  const refused = status === 401 || status === 403;
  context.header("Cache-Control", "no-store");
  return context.html(
    <Layout
      title={title}
      links={linksOf(context)}
      project={key?.project.name ?? (refused ? undefined : context.req.query("project"))}
      access={key && { keyName: key.name, changeKey: changeKeyLink(key, "/") }}
      synthetic={synthetic}
      scripts={!refused}
    >
      {content}
    </Layout>,
    status,
  );
}
