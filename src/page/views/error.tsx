import type { View } from "../view.js";

const TITLES: Record<number, string> = {
  400: "This address is not valid",
  403: "Not allowed",
  404: "Not found",
  503: "The database is unavailable",
};

/** The API's error reply, as a page. */
export async function errorView(reply: Response): Promise<View> {
  const { status } = reply;
  const { message } = ((await reply.json()) as { error: { message: string } }).error;
  const title = TITLES[status] ?? "Something went wrong";
  return {
    title,
    status: status as View["status"],
    content: (
      <>
        <h1>{title}</h1>
        <div class="card problem" role="alert">
          <p>{message}</p>
          {status === 503 && (
            <p class="muted">
              Calls are still forwarded, and their records wait on disk. Reload this page when the database is back.
            </p>
          )}
        </div>
      </>
    ),
  };
}
