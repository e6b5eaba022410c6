import { Problem } from "./parts/widgets.js";
import type { View } from "./view.js";

const TITLES: Record<number, string> = {
  400: "This address is not valid",
  401: "This page needs a key",
  403: "Not allowed",
  404: "Not found",
  503: "The database is unavailable",
};

/** The API's error reply, as a page. */
export async function errorView(reply: Response, changeKey: string): Promise<View> {
  const { status } = reply;
  const { message, code } = ((await reply.json()) as { error: { message: string; code: string } }).error;
  const title = TITLES[status] ?? "Something went wrong";
  return {
    title,
    status: status as View["status"],
    content: (
      <>
        <h1>{title}</h1>
        <Problem>
          <p>{message}</p>
          {status === 401 && (
            <p class="muted">When the browser asks, give any user name, and the key as the password.</p>
          )}
          {(status === 401 || code === "wrong_scope") && (
            <p>
              <a class="button" href={changeKey}>
                Use another key
              </a>
            </p>
          )}
          {status === 503 && (
            <p class="muted">
              Calls are still forwarded, and their records wait on disk. Reload this page when the database is back.
            </p>
          )}
        </Problem>
      </>
    ),
  };
}
