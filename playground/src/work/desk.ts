// The project that is open. An example or a link becomes saved work of its own at the first change, so to open one
// replaces nothing.

import { dismiss, notify } from "../panels/notices";
import { EXAMPLES } from "./examples";
import { isLink, projectOf } from "./link";
import type { Project } from "./project";
import * as shelf from "./shelf";

const UNSAVED =
  "Your changes are not saved: the browser's storage is full or turned off. " +
  "Keep them with Share or Download, or delete older work under Open.";

export class Desk {
  project: Project = EXAMPLES[0].project;
  private saved?: shelf.Saved;
  private hasUnsavedChanges = false;

  constructor(private readonly onOpen: () => void) {
    addEventListener("hashchange", () => void this.openLink());
    addEventListener("beforeunload", (event) => {
      if (this.hasUnsavedChanges) {
        event.preventDefault();
      }
    });
  }

  /** What the address names, or else what was open last, or else the first example. */
  async resume(): Promise<void> {
    const last = shelf.lastOpened();
    if (!(await this.openLink()) && !(last && this.open(last))) {
      this.show(EXAMPLES[0].project, undefined);
    }
  }

  /** Saved work or an example. Says whether it has opened. */
  open(id: string): boolean {
    const saved = shelf.load(id);
    const project = saved ? saved.contents?.project : EXAMPLES.find((example) => example.id === id)?.project;
    if (saved && !project) {
      notify("open", "Your saved work is damaged, or comes from a later playground. It is still under Open.");
    }
    if (!project || !this.mayLeave()) {
      return false;
    }
    shelf.noteOpened(id);
    forgetLink();
    this.show(project, saved);
    return true;
  }

  private async openLink(): Promise<boolean> {
    if (!isLink(location.hash)) {
      return false;
    }
    try {
      const project = await projectOf(location.hash);
      if (this.mayLeave()) {
        this.show(project, undefined);
        return true;
      }
    } catch (error) {
      notify("open", (error as Error).message);
    }
    forgetLink();
    return false;
  }

  private mayLeave(): boolean {
    return !this.hasUnsavedChanges || confirm("Your changes could not be saved. Drop them?");
  }

  private show(project: Project, saved: shelf.Saved | undefined): void {
    this.project = project;
    this.saved = saved;
    this.hasUnsavedChanges = false;
    dismiss("storage");
    this.onOpen();
  }

  change(changes: Partial<Project>): void {
    this.project = { ...this.project, ...changes };
    this.save();
  }

  /** There may be room now for what could not be saved. */
  remove(id: string): void {
    shelf.remove(id);
    if (this.hasUnsavedChanges) {
      this.save();
    }
  }

  private save(): void {
    try {
      this.saved = shelf.save(this.project, this.saved);
    } catch {
      this.hasUnsavedChanges = true;
      notify("storage", UNSAVED);
      return;
    }
    this.hasUnsavedChanges = false;
    dismiss("storage");
    shelf.noteOpened(this.saved.id);
    forgetLink();
  }
}

/** A reload is to bring back the work, and not the link that it began as. */
function forgetLink(): void {
  if (location.hash) {
    history.replaceState(null, "", location.pathname + location.search);
  }
}
