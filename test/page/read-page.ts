/** Fetches a view, and gives what a reader would see in it. */
export async function readPage(url, key?: string) {
  const reply = await fetch(url, { headers: key ? { authorization: `Bearer ${key}` } : {} });
  const html = await reply.text();
  return {
    status: reply.status,
    headers: reply.headers,
    html,
    text: textOf(html),
    /** The text of each row of the table with this label. */
    rows(label) {
      const body = html.split(`<table aria-label="${label}"`)[1]?.split(/<\/?tbody>/)[1] ?? "";
      return body.split("</tr>").slice(0, -1).map(textOf);
    },
    /** The address of the link with this text. */
    link: (text) => new RegExp(`<a href="([^"]*)"[^>]*>${text}</a>`).exec(html)?.[1].replaceAll("&amp;", "&"),
  };
}

function textOf(html) {
  return html
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}
