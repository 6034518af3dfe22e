// Messages at the top of the page. There is at most one on each topic, and it stays until it is closed or outdated.

import { button, byId, make } from "../dom";

const shown = new Map<string, HTMLElement>();

export function notify(topic: string, text: string): void {
  if (shown.get(topic)?.firstChild?.textContent === text) {
    return;
  }
  dismiss(topic);
  const close = button("link", () => dismiss(topic), "Close");
  const notice = make("p", {}, make("span", {}, text), close);
  shown.set(topic, notice);
  byId("notices").append(notice);
}

export function dismiss(topic: string): void {
  shown.get(topic)?.remove();
  shown.delete(topic);
}
