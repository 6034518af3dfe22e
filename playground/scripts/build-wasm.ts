// Compiles polyasm to WebAssembly, and writes it to `generated/` with its bindings.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
/** Where a Rust from conda-forge goes, on a machine whose own cannot get the target. */
const SPARE_TOOLCHAIN = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "polyasm", "rust-wasm");

const ADVICE = `The playground needs Rust with the target ${TARGET}. Install it with

    rustup target add ${TARGET}

or, without rustup, with

    micromamba create -y -p "${SPARE_TOOLCHAIN}" -c conda-forge rust rust-std-${TARGET}`;

function hasTarget(env: NodeJS.ProcessEnv): boolean {
  const rustc = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { env, encoding: "utf8" });
  return rustc.status === 0 && existsSync(rustc.stdout.trim());
}

function cargo(env: NodeJS.ProcessEnv, words: string[]): void {
  const { status } = spawnSync("cargo", words, { env, stdio: "inherit" });
  if (status !== 0) {
    process.exit(status ?? 1);
  }
}

const withSpare = { ...process.env, PATH: [join(SPARE_TOOLCHAIN, "bin"), process.env.PATH].join(delimiter) };
const env = [process.env, withSpare].find(hasTarget);
if (!env) {
  console.error(ADVICE);
  process.exit(1);
}

const shared = ["--locked", "--target-dir", "target"];
cargo(env, ["build", ...shared, "--release", "--package", "polyasm-wasm", "--target", TARGET]);
cargo(env, ["run", ...shared, "--example", "bindgen", "--", `target/${TARGET}/release/polyasm_wasm.wasm`, "generated"]);
