// Joins the parts: what each does when another has news.

import { Checker } from "./checker";
import { byId } from "./dom";
import { Editor } from "./editor/editor";
import { Console } from "./panels/console";
import { onControls, showControls } from "./panels/controls";
import { saveFile, showDownload, showOpen, showShare } from "./panels/dialogs";
import { Files } from "./panels/files";
import { Inspector } from "./panels/inspector";
import { dismiss, notify } from "./panels/notices";
import { type GoTo, showProblems, showTestNote, showTests } from "./panels/reports";
import { Screen } from "./panels/screen";
import { onSettings, showSettings } from "./panels/settings";
import { Runner } from "./runner";
import { Lane, Stopped } from "./toolchain/lane";
import type { Machine, Motion, Problem, State } from "./toolchain/types";
import { Desk } from "./work/desk";
import { keysOf } from "./work/examples";
import { isTestFile, type Project } from "./work/project";

export class Playground {
  private machines: Machine[] = [];
  /** Those of the build; and those of a run or a test, which hold until the next edit. */
  private problems: Problem[] = [];
  private failures: Problem[] = [];
  private lastStop?: State;
  private jobCount = 0;

  private readonly jobs = new Lane();
  private readonly desk = new Desk(() => this.opened());
  private readonly console = new Console((command) => this.runner.send(command));
  private readonly screen = new Screen((command) => this.runner.isActive && this.runner.send(command));

  private readonly goTo: GoTo = (file, position) => {
    if (this.reveal(file)) {
      this.editor.goTo(position);
    }
  };

  private readonly editor: Editor = new Editor({
    edited: (name, text) => {
      this.change({ files: this.desk.project.files.map((file) => (file.name === name ? { name, text } : file)) });
    },
    toggled: (name) => this.runner.setBreakpoints(name, this.editor.breakpoints().get(name) ?? []),
    hover: (position) => this.checker.hover(position),
  });

  private readonly files = new Files(this.desk, this.editor, {
    change: (changes) => this.configure(changes),
    shown: () => this.checker.check(this.desk.project, this.files.current),
  });

  private readonly checker: Checker = new Checker({
    problems: (problems) => {
      this.problems = problems;
      showProblems(problems, this.goTo);
      this.underline();
    },
    decorations: (name, decorations) => this.editor.decorate(name, decorations),
  });

  private readonly inspector: Inspector = new Inspector({
    goTo: this.goTo,
    look: () => this.runner.look(),
    findWriter: (label) => this.runner.go({ findWriter: label }),
  });

  private readonly runner: Runner = new Runner({
    breakpoints: () => this.editor.breakpoints(),
    address: () => this.inspector.address,
    loading: () => {
      this.console.clear();
      this.inspector.clear();
    },
    placed: (file, lines) => this.editor.moveBreakpoints(file, lines),
    phase: (phase) => {
      if (phase !== "stopped" && this.lastStop) {
        this.lastStop = undefined;
        this.editor.clearStop();
      }
      this.showControls();
    },
    tick: ({ output, screen, milliseconds }) => {
      this.console.print(output);
      this.screen.show(screen);
      dispatchEvent(new CustomEvent("polyasm:tick", { detail: milliseconds }));
    },
    state: (state, isNewStop) => this.showState(state, isNewStop),
    failure: (message) => {
      this.screen.show(undefined);
      this.console.print(message);
    },
  });

  async start(): Promise<void> {
    const run = () => this.runner.start(this.desk.project, "continue");
    onSettings((changes) => this.configure(changes), run);
    onControls({
      run,
      pause: () => (this.runner.isActive ? this.runner.send("pause") : this.step("continue")),
      stop: () => {
        this.runner.stop();
        this.jobs.stop();
      },
      step: (motion) => this.step(motion),
      test: () => this.test(),
    });
    byId("open").onclick = () => showOpen(this.desk);
    byId("share").onclick = () => void showShare(this.desk.project);
    byId("download").onclick = () => this.offerDownloads();
    byId("disassemble").onclick = () => this.disassemble();
    await this.desk.resume();
    this.machines = await this.jobs.call((toolchain) => toolchain.machines());
    showSettings(this.desk.project, this.machines);
  }

  private opened(): void {
    const { project } = this.desk;
    document.title = `${project.title} · polyasm`;
    byId("title").textContent = project.title;
    byId("screen-hint").textContent = keysOf(project) ?? "Click the screen to give it your keys.";
    this.forgetFailures();
    this.editor.forgetAll();
    this.screen.show(undefined);
    showSettings(project, this.machines);
    this.files.show(project.main);
    this.runner.start(project, "continue");
  }

  private change(changes: Partial<Project>): void {
    this.checker.check({ ...this.desk.project, ...changes }, this.files.current);
    this.desk.change(changes);
    this.forgetFailures();
    // The editor takes no change while it tells of one.
    queueMicrotask(() => this.runner.outdate());
  }

  private configure(changes: Partial<Project>): void {
    this.change(changes);
    showSettings(this.desk.project, this.machines);
  }

  private forgetFailures(): void {
    this.failures = [];
    showTestNote();
  }

  private underline(): void {
    this.editor.underline([...this.problems, ...this.failures]);
  }

  private reveal(file: string): boolean {
    return file === this.files.current || this.files.show(file);
  }

  private showControls(): void {
    const { phase, isStale } = this.runner;
    showControls({ phase, isStale, state: this.lastStop, hasJob: this.jobCount > 0 });
  }

  /** With no program at a line, a step first brings one there. */
  private step(motion: Motion): void {
    if (this.runner.phase === "idle" || (this.runner.isStale && motion !== "continue")) {
      this.runner.start(this.desk.project, "enter");
    } else if (this.runner.isActive) {
      this.runner.send("pause");
    } else {
      this.runner.go({ go: motion });
    }
  }

  private showState(state: State, isNewStop: boolean): void {
    this.inspector.show(state, isNewStop);
    if (!isNewStop) {
      return;
    }
    this.lastStop = state;
    const at = state.calls.find(({ file }) => file !== null);
    if (at?.file && at.line && state.stop !== "ended" && !this.runner.isStale && this.reveal(at.file)) {
      this.editor.markStop(at.line, state.stop === "fault" ? state.message : undefined);
    }
  }

  private test(): void {
    const { project } = this.desk;
    const names = project.files.map(({ name }) => name).filter(isTestFile);
    if (names.length === 0) {
      return showTestNote("There are no tests. Add a file whose name ends in .test.toml; each example has one.");
    }
    showTestNote("Testing");
    this.doJob(async () => {
      try {
        const reports = await this.jobs.call((toolchain) =>
          Promise.all(names.map((name) => toolchain.test(project, name))),
        );
        if (project === this.desk.project) {
          showTests(reports, this.goTo);
          this.failures = reports.flatMap(({ tests }) => tests).flatMap(({ problems }) => problems);
          this.underline();
        }
      } catch (error) {
        showTestNote("The tests have not ended");
        throw error;
      }
    });
  }

  private offerDownloads(): void {
    const { project } = this.desk;
    const machine = this.machines.find(({ name }) => name === project.target);
    showDownload(project, machine, (format) => {
      this.doJob(async () => (await this.jobs.call((toolchain) => toolchain.build(project, format))).forEach(saveFile));
    });
  }

  private disassemble(): void {
    const { project } = this.desk;
    const name = this.files.current;
    this.doJob(async () => {
      const text = await this.jobs.call((toolchain) => toolchain.disassemble(project, name));
      const ending = /\.[^./]*$/;
      this.files.add({ name: name.replace(ending, "") + (ending.exec(project.main)?.[0] ?? ".asm"), text });
    });
  }

  private doJob(job: () => Promise<void>): void {
    dismiss("job");
    this.jobCount++;
    this.showControls();
    const done = job().catch((error: Error) => error instanceof Stopped || notify("job", error.message));
    void done.finally(() => {
      this.jobCount--;
      this.showControls();
    });
  }
}
