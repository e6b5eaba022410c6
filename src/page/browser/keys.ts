/** Lets a key press the button or link that names it in `aria-keyshortcuts`. */
export function bindKeys(targets: HTMLElement[]): void {
  // A second press before the next item has come would be an answer to an item that nobody has seen.
  let sent = false;
  addEventListener("pageshow", () => {
    sent = false;
  });
  addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
  });
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement;
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const target = targets.find((element) => element.ariaKeyShortcuts?.split(" ").includes(key));
    if (!target) return;
    event.preventDefault();
    target.click();
  });
}
