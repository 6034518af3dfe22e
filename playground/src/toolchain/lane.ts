// A worker that can be stopped whatever it is doing, and that starts afresh when it is next needed.

import { type Remote, wrap } from "comlink";

import moduleUrl from "../../generated/polyasm_wasm_bg.wasm?url";
import type { Toolchain } from "./worker";

/** It is compiled once for all workers. Not every file server names its type, as streaming would need. */
const module = fetch(moduleUrl).then(async (response) => WebAssembly.compile(await response.arrayBuffer()));

/** What a call ends with if its worker is stopped. Nobody need be told. */
export class Stopped extends Error {}

interface Running {
  worker: Worker;
  toolchain: Remote<Toolchain>;
  ready: Promise<void>;
  /** These end the calls that are under way. */
  aborts: Set<(error: Error) => void>;
}

export class Lane {
  private running?: Running;

  /** A refusal of polyasm's, such as a bad flag, is an error with its text. */
  async call<Result>(job: (toolchain: Remote<Toolchain>) => Promise<Result>): Promise<Result> {
    const { toolchain, ready, aborts } = (this.running ??= this.start());
    try {
      return await new Promise<Result>((resolve, reject) => {
        aborts.add(reject);
        const done = ready.then(() => job(toolchain)).then(resolve, reject);
        void done.finally(() => aborts.delete(reject));
      });
    } catch (cause) {
      throw cause instanceof Stopped ? cause : this.explain(cause);
    }
  }

  stop(reason: Error = new Stopped()): void {
    this.running?.worker.terminate();
    this.running?.aborts.forEach((abort) => abort(reason));
    this.running = undefined;
  }

  private start(): Running {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onerror = () => this.stop(new Error("its worker did not start"));
    const toolchain = wrap<Toolchain>(worker);
    return { worker, toolchain, ready: module.then((compiled) => toolchain.start(compiled)), aborts: new Set() };
  }

  /** After anything but a refusal, the worker's memory cannot be trusted. */
  private explain(cause: unknown): Error {
    if (typeof cause === "string") {
      return new Error(cause);
    }
    this.stop();
    return new Error(`polyasm had to stop, perhaps for lack of memory (${(cause as Error).message}).`, { cause });
  }
}
