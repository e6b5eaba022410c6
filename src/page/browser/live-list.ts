const EVERY_MS = 2000;
/** A slow search is repeated seldom enough to take no more than a tenth of the database's time. */
const REST_FACTOR = 10;
const MAX_REST_MS = 60_000;

/** Keeps a list as the server would render it now. While it is read it stands still, so that no focus is lost. */
export function keepLive(list: HTMLElement, button: HTMLButtonElement, status: HTMLElement): void {
  let paused = false;
  let reachable = true;
  let rendered = list.innerHTML;

  const inUse = (): boolean =>
    list.getBoundingClientRect().top < 0 ||
    list.matches(matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within") ||
    (getSelection()?.type === "Range" && list.contains(getSelection()?.anchorNode ?? null));

  function showState(): void {
    const state = paused ? "Paused" : !reachable ? "Offline" : inUse() ? "Held" : "Live";
    if (status.textContent !== state) status.textContent = state;
    status.classList.toggle("on", state === "Live");
    button.textContent = paused ? "Resume" : "Pause";
  }

  function show(fresh: HTMLElement): void {
    if (fresh.innerHTML === rendered) return;
    rendered = fresh.innerHTML;
    const known = new Set([...list.querySelectorAll("tr[id]")].map(({ id }) => id));
    for (const row of fresh.querySelectorAll("tr[id]")) row.classList.toggle("new", !known.has(row.id));
    const left = list.querySelector(".scroll")?.scrollLeft;
    list.replaceChildren(...fresh.childNodes);
    list.querySelector(".scroll")?.scrollTo({ left });
  }

  async function tick(): Promise<void> {
    const started = performance.now();
    if (!paused && !document.hidden && !inUse()) {
      const fresh = await fetchList(list.id).catch(() => null);
      reachable = fresh !== null;
      if (fresh && !paused && !inUse()) show(fresh);
    }
    showState();
    const restMs = (performance.now() - started) * REST_FACTOR;
    setTimeout(tick, Math.min(Math.max(restMs, EVERY_MS), MAX_REST_MS));
  }

  button.addEventListener("click", () => {
    paused = !paused;
    showState();
  });
  for (const event of ["pointerenter", "pointerleave", "focusin", "focusout"]) list.addEventListener(event, showState);
  button.hidden = false;
  showState();
  setTimeout(tick, EVERY_MS);
}

async function fetchList(id: string): Promise<HTMLElement | null> {
  // Not `location.href`: fetch refuses an address that holds a user name and password.
  const reply = await fetch(location.origin + location.pathname + location.search);
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
}
