// Keeps the editor's errors and listing fresh. Edits that come during a build share the next one.

import { Lane, Stopped } from "./toolchain/lane";
import type { Decorations, Position, Problem } from "./toolchain/types";
import type { Project } from "./work/project";

/** A build that has taken so many milliseconds makes way for that of a newer text. */
const PATIENCE = 500;
const SLOW: Problem = { severity: "info", message: "Still assembling. Is a macro running away?" };

export interface Listener {
  problems(problems: Problem[]): void;
  decorations(name: string, decorations: Decorations): void;
}

export class Checker {
  private readonly lane = new Lane();
  private wanted?: { project: Project; name: string };
  private isBusy = false;
  private isSlow = false;

  constructor(private readonly listener: Listener) {}

  /** `name` is the file that is shown. */
  check(project: Project, name: string): void {
    this.wanted = { project, name };
    if (this.isSlow) {
      this.lane.stop();
    } else if (!this.isBusy) {
      void this.catchUp();
    }
  }

  hover({ line, character }: Position): Promise<string | undefined> {
    return this.lane.call((toolchain) => toolchain.hover(line, character)).catch(() => undefined);
  }

  private async catchUp(): Promise<void> {
    this.isBusy = true;
    for (let next = this.wanted; next; next = this.wanted) {
      this.wanted = undefined;
      await this.checkOnce(next.project, next.name);
    }
    this.isBusy = false;
  }

  private async checkOnce(project: Project, name: string): Promise<void> {
    let alarm: ReturnType<typeof setTimeout> | undefined;
    try {
      const problems = await this.lane.call((toolchain) => {
        alarm = setTimeout(() => this.loseAnyPatience(), PATIENCE);
        return toolchain.check(project, name);
      });
      // What is about an older text would be drawn in the wrong places.
      if (!this.wanted) {
        this.listener.problems(problems);
        const decorations = await this.lane.call((toolchain) => toolchain.decorations());
        if (decorations && !this.wanted) {
          this.listener.decorations(name, decorations);
        }
        if (this.isSlow && !this.wanted) {
          this.listener.problems(problems);
        }
      }
    } catch (error) {
      if (!(error instanceof Stopped)) {
        this.listener.problems([{ severity: "error", message: (error as Error).message }]);
      }
    } finally {
      clearTimeout(alarm);
      this.isSlow = false;
    }
  }

  private loseAnyPatience(): void {
    this.isSlow = true;
    this.listener.problems([SLOW]);
    if (this.wanted) {
      this.lane.stop();
    }
  }
}
