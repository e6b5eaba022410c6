import { type Context, Hono } from "hono";
import { every } from "hono/combine";
import { secureHeaders } from "hono/secure-headers";
import { type AdminEnv, requireScope } from "../api/auth.js";
import { ApiError, errorReply } from "../api/errors.js";
import type { Log } from "../log.js";
import { isSynthetic } from "../store/synthetic.js";
import { assetRoutes } from "./assets.js";
import { type Query, textIn } from "./parameters.js";
import { Layout } from "./parts/layout.js";
import type { PageRequest, PageServices, View } from "./view.js";
import { decisionView } from "./views/decision.js";
import { decisionsView } from "./views/decisions.js";
import { errorView } from "./views/error.js";
import { overview } from "./views/overview.js";
import { questionView } from "./views/question.js";

const VIEWS: Record<string, (request: PageRequest, id: string) => Promise<View>> = {
  "/": overview,
  "/questions/:id": questionView,
  "/decisions": decisionsView,
  "/decisions/:id": decisionView,
};

const SELF = ["'self'"];
const NONE = ["'none'"];

export function pageRoutes({ log, ...parts }: PageServices & { log: Log }): Hono<AdminEnv> {
  const guard = every(
    secureHeaders({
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
      // Whether the host is for HTTPS alone is up to whoever terminates TLS.
      strictTransportSecurity: false,
    }),
    requireScope("read"),
  );

  const app = new Hono<AdminEnv>().use("/assets/*", guard).route("/assets", assetRoutes());
  for (const [path, view] of Object.entries(VIEWS)) {
    app.get(path, guard, async (context) => {
      const query = context.req.query();
      const projects = projectsShown(context.get("projects"), query);
      const request = { ...parts, config: context.get("config"), projects, query };
      const [shown, synthetic] = await Promise.all([
        view(request, context.req.param("id") ?? ""),
        isSynthetic(parts.database),
      ]);
      return render(context, shown, synthetic);
    });
  }
  return app.onError(async (error, context) =>
    render(context, await errorView(errorReply(error, context, log)), false),
  );
}

/** `?project=` narrows what the caller may see, and never widens it. */
function projectsShown(allowed: string[] | undefined, query: Query): string[] | undefined {
  const project = textIn(query, "project");
  if (!project) return allowed;
  if (allowed && !allowed.includes(project)) throw new ApiError(403, "wrong_scope", "this key is for another project");
  return [project];
}

function render(
  context: Context<AdminEnv>,
  { title, content, status }: View,
  synthetic: boolean,
): Response | Promise<Response> {
  context.header("Cache-Control", "no-store");
  const named = context.get("config").projects.size > 1 ? context.req.query("project") : undefined;
  const project = context.get("key")?.project.name ?? named;
  return context.html(
    <Layout title={title} path={context.req.path} project={project} synthetic={synthetic}>
      {content}
    </Layout>,
    status,
  );
}
