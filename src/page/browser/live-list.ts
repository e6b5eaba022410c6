const EVERY_MS = 2000;
/** A slow search is repeated less often, to leave the database its time. */
const REST_FACTOR = 10;
/** A reply that takes longer leaves the list out of date. */
const LATE_MS = 1500;
const GIVE_UP_MS = 15_000;

/** Keeps a list as the server would render it now. While it is read it stands still, so that no focus is lost. */
export function keepLive(list: HTMLElement, button: HTMLButtonElement, status: HTMLElement): void {
  let rendered = list.innerHTML;
  let server: "Live" | "Waiting" | "Offline" = "Live";
  // A pause belongs to the entry in the history, so Back finds the list as it was left.
  let paused = typeof history.state?.pausedList === "string";
  if (paused && !isReload())
    show(Object.assign(document.createElement("div"), { innerHTML: history.state.pausedList }));

  const frame = (): Element | null => list.querySelector(".scroll");
  const inUse = (): boolean =>
    list.getBoundingClientRect().top < 0 ||
    Boolean(frame()?.scrollTop) ||
    list.matches(matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within") ||
    (getSelection()?.type === "Range" && list.contains(getSelection()?.anchorNode ?? null));

  function showState(): void {
    const state = paused ? "Paused" : server === "Live" && inUse() ? "Held" : server;
    if (status.textContent !== state) status.textContent = state;
    status.className = state.toLowerCase();
    button.textContent = paused ? "Resume" : "Pause";
  }

  function show(fresh: HTMLElement): void {
    if (fresh.innerHTML === rendered) return;
    rendered = fresh.innerHTML;
    const known = new Set([...list.querySelectorAll("tr[id]")].map(({ id }) => id));
    for (const row of fresh.querySelectorAll("tr[id]")) row.classList.toggle("new", !paused && !known.has(row.id));
    const left = list.querySelector(".scroll")?.scrollLeft;
    list.replaceChildren(...fresh.childNodes);
    list.querySelector(".scroll")?.scrollTo({ left });
  }

  async function refresh(): Promise<void> {
    const late = setTimeout(() => {
      if (server === "Live") server = "Waiting";
      showState();
    }, LATE_MS);
    const fresh = await fetchList(list.id).catch(() => null);
    clearTimeout(late);
    server = fresh ? "Live" : "Offline";
    if (fresh && !paused && !inUse()) show(fresh);
  }

  async function tick(): Promise<void> {
    const started = performance.now();
    if (!paused && !document.hidden && !inUse()) await refresh();
    showState();
    // Time spent on a server that did not answer says nothing about the search.
    const restMs = server === "Offline" ? 0 : Math.min(performance.now() - started, LATE_MS) * REST_FACTOR;
    setTimeout(tick, Math.max(restMs, EVERY_MS));
  }

  function keepPause(): void {
    history.replaceState(paused ? { pausedList: rendered } : null, "");
    showState();
  }

  button.addEventListener("click", () => {
    paused = !paused;
    keepPause();
  });
  for (const event of ["pointerenter", "pointerleave", "focusin", "focusout"]) list.addEventListener(event, showState);
  button.hidden = false;
  keepPause();
  setTimeout(tick, EVERY_MS);
}

/** An error page has no list. */
async function fetchList(id: string): Promise<HTMLElement | null> {
  // With the origin spelled out: fetch refuses to inherit a user name and password from the page's address.
  const reply = await fetch(location.origin + location.pathname + location.search, {
    signal: AbortSignal.timeout(GIVE_UP_MS),
  });
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
}

function isReload(): boolean {
  return (performance.getEntriesByType("navigation") as PerformanceNavigationTiming[])[0]?.type === "reload";
}
