export async function readPage(url, key?: string) {
  return pageOf(await fetch(url, { headers: key ? { authorization: `Bearer ${key}` } : {} }));
}

/** What a reader would see in a view. */
export async function pageOf(reply) {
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
    /** The address of the first link with this text. */
    link(text) {
      const links = [...html.matchAll(/<a [^>]*?href="([^"]*)"[^>]*>(.*?)<\/a>/gs)];
      return links.find(([, , content]) => textOf(content) === text)?.[1].replaceAll("&amp;", "&");
    },
    /** What the plot with this title is told to draw. */
    plot(title) {
      const spec = html.split(`aria-label="${title}. The table`)[1]?.match(/data-chart="([^"]*)"/)[1];
      return spec && JSON.parse(spec.replaceAll("&quot;", '"'));
    },
  };
}

function textOf(html) {
  return html
    .replace(/<\/?(bdi|b|time|code)\b[^>]*>/g, "")
    .replace(/<[^>]*>/g, " ")
    .replaceAll("&#39;", "'")
    .replaceAll("&quot;", '"')
    .replace(/\s+/g, " ")
    .trim();
}
