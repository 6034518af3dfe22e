// Opening, sharing and downloading. Each is a modal dialog, which the browser makes fit for the keyboard.

import { button, make } from "../dom";
import type { Machine } from "../toolchain/types";
import type { Desk } from "../work/desk";
import { EXAMPLES, machineTitle } from "../work/examples";
import { fragmentOf } from "../work/link";
import { bytesOf, type Project, type ProjectFile } from "../work/project";
import * as shelf from "../work/shelf";

/** Many forums and mail programs cut a longer link. */
const LONGEST_SAFE_LINK = 8000;
/** Chromium opens no longer one. */
const LONGEST_LINK = 2_000_000;

function showDialog(title: string, contents: (close: () => void) => Node[]): void {
  const dialog = make("dialog", { ariaLabel: title });
  const close = () => dialog.close();
  dialog.append(make("div", {}, make("h2", {}, title), ...contents(close), button("close", close, "Close")));
  dialog.onclose = () => dialog.remove();
  dialog.onclick = (event) => event.target === dialog && close();
  document.body.append(dialog);
  dialog.showModal();
}

function group(title: string, ...items: Node[]): HTMLElement {
  return make("section", {}, make("h3", {}, title), make("div", { className: "choices" }, ...items));
}

export function saveFile(file: ProjectFile): void {
  const href = URL.createObjectURL(new Blob([Uint8Array.from(bytesOf(file))], { type: "application/octet-stream" }));
  make("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function savedRow({ id, record, contents }: shelf.Saved, open: (id: string) => void, desk: Desk): HTMLElement {
  const title = contents?.project.title ?? "Work that cannot be read";
  const main = contents
    ? button("", () => open(id), title, make("small", {}, new Date(contents.savedAt).toLocaleString()))
    : button("", () => saveFile({ name: "saved-work.json", text: record }), title, make("small", {}, "Download it"));
  const remove = () => {
    if (confirm(`Delete "${title}" for good?`)) {
      desk.remove(id);
      row.remove();
    }
  };
  const row = make("div", { className: "saved" }, main, button("link", remove, "Delete"));
  return row;
}

export function showOpen(desk: Desk): void {
  showDialog("Open", (close) => {
    const open = (id: string) => {
      close();
      desk.open(id);
    };
    const saved = shelf.list().map((work) => savedRow(work, open, desk));
    const examplesOf = (target: string) => {
      const own = EXAMPLES.filter(({ project }) => project.target === target);
      const choices = own.map(({ id, project, about }) =>
        button("", () => open(id), project.title, make("small", {}, about)),
      );
      return group(machineTitle(target), ...choices);
    };
    const targets = new Set(EXAMPLES.map(({ project }) => project.target));
    return [...(saved.length > 0 ? [group("Your work", ...saved)] : []), ...[...targets].map(examplesOf)];
  });
}

export async function showShare(project: Project): Promise<void> {
  const link = new URL(await fragmentOf(project), location.href).href;
  if (link.length > LONGEST_LINK) {
    return showDialog("Share", () => [
      make("p", {}, "This project is too large for a link. Download its files instead."),
    ]);
  }
  const field = make("input", { value: link, readOnly: true, ariaLabel: "Link", onfocus: () => field.select() });
  const warning = link.length > LONGEST_SAFE_LINK ? " It is long, and some sites may cut it." : "";
  const note = make("p", { role: "status" }, `The link holds the whole project, and no server has a copy.${warning}`);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(link);
      note.textContent = "Copied.";
    } catch {
      field.focus();
      note.textContent = "The browser does not let the page copy. The link is selected for you.";
    }
  };
  showDialog("Share", () => [
    make(
      "div",
      { className: "share" },
      field,
      button("primary", () => void copy(), "Copy"),
    ),
    note,
  ]);
}

export function showDownload(project: Project, machine: Machine | undefined, build: (format: string) => void): void {
  showDialog("Download", (close) => {
    const format = ({ name, ending }: Machine["formats"][number]) => {
      const choose = () => {
        close();
        build(name);
      };
      return button("", choose, name, make("small", {}, `.${ending}`));
    };
    return [
      group("The program", ...(machine?.formats ?? []).map(format)),
      group("Its files", ...project.files.map((file) => button("", () => saveFile(file), file.name))),
    ];
  });
}
