// The project's files: their tabs, the one that is shown, and adding, renaming and removing them.

import { button, byId, refill } from "../dom";
import type { Editor } from "../editor/editor";
import type { Desk } from "../work/desk";
import {
  bytesOf,
  fileOf,
  isFileName,
  LARGEST_FILE,
  MOST_FILES,
  type Project,
  type ProjectFile,
  unusedName,
} from "../work/project";
import { dismiss, notify } from "./notices";

const BYTES_SHOWN = 512;
const BYTES_IN_A_ROW = 16;

export interface Listener {
  change(changes: Partial<Project>): void;
  shown(): void;
}

export class Files {
  /** The name of the one that is shown. */
  current = "";

  constructor(
    private readonly desk: Desk,
    private readonly editor: Editor,
    private readonly listener: Listener,
  ) {
    const chooser = byId<HTMLInputElement>("chooser");
    byId("new-file").onclick = () => this.create();
    byId("rename-file").onclick = () => this.rename();
    byId("remove-file").onclick = () => this.remove();
    byId("add-file").onclick = () => chooser.click();
    chooser.onchange = () => {
      void this.take([...(chooser.files ?? [])]);
      chooser.value = "";
    };
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    // It comes before the editor, which would paste a file's text.
    addEventListener("drop", (event) => this.drop(event), { capture: true });
  }

  /** Says whether the project has that file as text. */
  show(name: string): boolean {
    const { files } = this.desk.project;
    const file = files.find((file) => file.name === name);
    if (!file) {
      return false;
    }
    this.current = name;
    const tab = ({ name }: ProjectFile) =>
      Object.assign(
        button("", () => this.show(name), name),
        { ariaCurrent: name === this.current ? "page" : null },
      );
    refill(byId("tabs"), files.map(tab));
    byId("editor").hidden = !("text" in file);
    byId("binary").hidden = "text" in file;
    if ("text" in file) {
      this.editor.show(name, file.text);
    } else {
      showBytes(bytesOf(file));
    }
    this.listener.shown();
    return "text" in file;
  }

  /** A file of the same name stays, and this one gets another. */
  add(file: ProjectFile): void {
    const { project } = this.desk;
    if (project.files.length >= MOST_FILES) {
      return notify("files", `${file.name} was not added: a project has at most ${MOST_FILES} files.`);
    }
    const name = unusedName(file.name, project);
    if (!isFileName(name)) {
      return notify("files", `"${name}" cannot be a file's name.`);
    }
    this.listener.change({ files: [...project.files, { ...file, name }] });
    this.show(name);
  }

  private drop(event: DragEvent): void {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length > 0) {
      event.preventDefault();
      event.stopPropagation();
      void this.take(files);
    }
  }

  private async take(files: File[]): Promise<void> {
    dismiss("files");
    for (const file of files) {
      if (file.size > LARGEST_FILE) {
        notify("files", `${file.name} was not added: a file may have at most 1 MiB.`);
        continue;
      }
      try {
        this.add(fileOf(file.name, new Uint8Array(await file.arrayBuffer())));
      } catch {
        notify("files", `${file.name} cannot be read. Is it a folder?`);
      }
    }
  }

  private create(): void {
    const name = prompt("Name of the new file. A test file's ends in .test.toml.")?.trim();
    if (name) {
      this.add({ name, text: "" });
    }
  }

  private rename(): void {
    const { files, main } = this.desk.project;
    const from = this.current;
    const name = prompt("New name", from)?.trim();
    if (!name || name === from) {
      return;
    }
    if (!isFileName(name) || files.some((file) => file.name === name)) {
      return notify("files", `"${name}" is taken, or cannot be a file's name.`);
    }
    this.editor.rename(from, name);
    const renamed = files.map((file) => (file.name === from ? { ...file, name } : file));
    this.listener.change({ files: renamed, main: main === from ? name : main });
    this.show(name);
  }

  private remove(): void {
    const { files, main } = this.desk.project;
    const name = this.current;
    if (name === main) {
      return notify("files", `${name} is the main file. Choose another before you remove it.`);
    }
    if (confirm(`Remove ${name} for good?`)) {
      this.editor.rename(name);
      this.listener.change({ files: files.filter((file) => file.name !== name) });
      this.show(main);
    }
  }
}

function showBytes(bytes: Uint8Array): void {
  const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");
  const rows = [];
  for (let start = 0; start < Math.min(bytes.length, BYTES_SHOWN); start += BYTES_IN_A_ROW) {
    const row = [...bytes.subarray(start, start + BYTES_IN_A_ROW)].map((byte) => hex(byte, 2));
    rows.push(`${hex(start, 4)}  ${row.join(" ")}`);
  }
  byId("binary-size").textContent = `${bytes.length} bytes that are not UTF-8 text. A source can include them.`;
  byId("binary-bytes").textContent = rows.join("\n") + (bytes.length > BYTES_SHOWN ? "\n..." : "");
}
