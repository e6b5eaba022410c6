/** The server has worked out a panel for each step of the slider. This shows the one that it stands on. */
export function followSlider(slider: HTMLInputElement, panels: HTMLElement[]): void {
  const label = slider.closest("label") as HTMLElement;
  const threshold = (): string => panels[slider.valueAsNumber]?.dataset.threshold ?? "";
  function show(): void {
    for (const [step, panel] of panels.entries()) panel.hidden = step !== slider.valueAsNumber;
    slider.ariaValueText = threshold();
    (label.querySelector("output") as HTMLOutputElement).value = threshold();
  }
  slider.addEventListener("input", show);
  slider.addEventListener("change", () => {
    const query = new URLSearchParams(location.search);
    query.set("threshold", threshold());
    history.replaceState(null, "", `?${query}`);
  });
  label.hidden = false;
  show();
}
