// The running program: it loads, keeps to real time, and stops where the user wants.

import { Lane, Stopped } from "./toolchain/lane";
import type { Command, Motion, State } from "./toolchain/types";
import type { Toolchain } from "./toolchain/worker";
import type { Project } from "./work/project";

/** These are in milliseconds. */
const BETWEEN_STATES = 250;
const BETWEEN_POLLS = 1000 / 60;
/** A program that has fallen further behind than this does not hurry to catch up. */
const MOST_LAG = 100;

export type Tick = ReturnType<Toolchain["tick"]>;
export type Phase = "idle" | "building" | "running" | "waiting" | "stopped";

export interface Listener {
  /** Each file's lines. */
  breakpoints(): Map<string, number[]>;
  /** An expression for the view of memory. */
  address(): string;
  loading(): void;
  /** A breakpoint on a line with no code has gone on to the next that has some. */
  placed(file: string, lines: number[]): void;
  phase(phase: Phase): void;
  tick(tick: Tick): void;
  /** `isNewStop` is not set for a second look at the same one. */
  state(state: State, isNewStop: boolean): void;
  failure(message: string): void;
}

export class Runner {
  phase: Phase = "idle";
  /** The source has changed, so its lines are no longer those of the program. */
  isStale = false;
  private readonly lane = new Lane();
  /** Counts the programs, so that the loop of an earlier one knows to end. */
  private serial = 0;
  private wake?: () => void;

  constructor(private readonly listener: Listener) {}

  get isActive(): boolean {
    return this.phase === "running" || this.phase === "waiting";
  }

  start(project: Project, motion: Motion): void {
    this.stop();
    this.isStale = false;
    this.listener.loading();
    this.enter("building");
    this.attempt(async () => {
      await this.lane.call((toolchain) => toolchain.load(project));
      for (const [file, lines] of this.listener.breakpoints()) {
        await this.place(file, lines);
      }
      await this.drive({ go: motion });
    });
  }

  /** Sets a program going that has stopped. */
  go(command: Command): void {
    if (this.phase === "stopped") {
      this.attempt(() => this.drive(command));
    }
  }

  stop(): void {
    this.serial++;
    this.lane.stop();
    this.wake?.();
    this.enter("idle");
  }

  /** A program that runs may go on, as a game that is being played. One that stands at a line is over. */
  outdate(): void {
    if (!this.isActive) {
      this.stop();
    } else if (!this.isStale) {
      this.listener.breakpoints().forEach((_, file) => this.send({ breakpoints: { file, lines: [] } }));
    }
    this.isStale = true;
    this.enter(this.phase);
  }

  /** Input, or a pause. */
  send(command: Command): void {
    if (this.isActive || this.phase === "stopped") {
      this.attempt(() => this.lane.call((toolchain) => toolchain.command(command)).then(() => this.wake?.()));
    }
  }

  setBreakpoints(file: string, lines: number[]): void {
    if (!this.isStale && this.phase !== "idle") {
      this.attempt(() => this.place(file, lines));
    }
  }

  look(): void {
    if (this.phase === "stopped" || this.phase === "waiting") {
      this.attempt(() => this.showState(false));
    }
  }

  private async place(file: string, lines: number[]): Promise<void> {
    const placed = await this.lane.call((toolchain) => toolchain.command({ breakpoints: { file, lines } }));
    const moved = lines.map((line, index) => placed?.[index] ?? line);
    if (moved.some((line, index) => line !== lines[index])) {
      this.listener.placed(file, moved);
    }
  }

  private async drive(command: Command): Promise<void> {
    const serial = this.serial;
    this.enter("running");
    await this.lane.call((toolchain) => toolchain.command(command));
    let due = performance.now();
    let lastLook = -Infinity;
    while (serial === this.serial) {
      // Input may come at any time from here on, and must end the wait.
      const woken = new Promise<void>((resolve) => (this.wake = resolve));
      const tick = await this.lane.call((toolchain) => toolchain.tick());
      this.listener.tick(tick);
      if (tick.activity === "stopped") {
        await this.showState(true);
        return this.enter("stopped");
      }
      if (tick.activity === "waiting" || performance.now() - lastLook > BETWEEN_STATES) {
        lastLook = performance.now();
        await this.showState(false);
      }
      this.enter(tick.activity === "waiting" || tick.activity === "polling" ? "waiting" : "running");
      if (tick.activity === "waiting") {
        await woken;
      } else if (tick.activity !== "running") {
        const interval = tick.screen ? tick.screen.secondsPerFrame * 1000 : BETWEEN_POLLS;
        due = Math.max(due + interval, performance.now() - MOST_LAG);
        await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      }
    }
  }

  private async showState(isNewStop: boolean): Promise<void> {
    const address = this.listener.address();
    this.listener.state(await this.lane.call((toolchain) => toolchain.state(address)), isNewStop);
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.listener.phase(phase);
  }

  private attempt(work: () => Promise<unknown>): void {
    work().catch((error: unknown) => {
      if (!(error instanceof Stopped)) {
        this.stop();
        this.listener.failure((error as Error).message);
      }
    });
  }
}
