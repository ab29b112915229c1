type Control = HTMLInputElement | HTMLSelectElement;

const controlsOf = (form: HTMLFormElement) =>
  [...form.elements].filter((element): element is Control => Boolean((element as Control).name));

export function control(form: HTMLFormElement, name: string): Control {
  return form.elements.namedItem(name) as Control;
}

export function writeToUrl(form: HTMLFormElement): void {
  const url = new URL(location.href);
  for (const { name, value } of controlsOf(form)) url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

/** Takes the named controls' values from the URL, where they are valid, and keeps the URL up to date. */
export function bindToUrl(form: HTMLFormElement): void {
  const query = new URLSearchParams(location.search);
  for (const element of controlsOf(form)) {
    const before = element.value;
    element.value = query.get(element.name) ?? before;
    const unavailable = element instanceof HTMLSelectElement && element.selectedOptions[0]?.disabled !== false;
    if (unavailable || !element.checkValidity()) element.value = before;
  }
  form.onchange = () => writeToUrl(form);
}
