// Elements are made only here. A string always becomes text, so nothing that a program or a link holds is read as HTML.

type Child = Node | string;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
  return make("button", { type: "button", className, onclick }, ...children);
}

/** An element of `index.html`. */
export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const element = document.getElementById(id);
  if (!element) {
    throw new Error(`the page has no element ${id}`);
  }
  return element as Kind;
}

/** Keeps the focus at the same place in the list, so that a redraw does not throw a keyboard user out. */
export function refill(list: HTMLElement, children: Child[]): void {
  const buttons = () => [...list.querySelectorAll<Element>("button")];
  const focused = document.activeElement ? buttons().indexOf(document.activeElement) : -1;
  list.replaceChildren(...children);
  (buttons()[focused] as HTMLElement | undefined)?.focus({ preventScroll: true });
}
