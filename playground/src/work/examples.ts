// The examples are the repository's own, which its tests run. The first is what a visitor sees.

import type { Project } from "./project";

const REPOSITORY = "../../../";
const texts = import.meta.glob<string>(
  ["../../../examples/*/{kite,ripples,snake,fifteen,guess,powers,print}.*", "../../../src/machines/*/template/main.*"],
  { query: "?raw", import: "default", eager: true },
);

const MACHINE_TITLES: Partial<Record<string, string>> = {
  uxn: "Uxn",
  z80: "Z80",
  dcpu16: "DCPU-16",
  nova: "Nova",
  audr32: "Audr32",
};

export interface Example {
  id: string;
  about: string;
  /** What to do on its screen. */
  keys?: string;
  project: Project;
}

type Details = Pick<Example, "about" | "keys"> & Partial<Pick<Project, "dialect" | "flags">>;

/** The first of `sources` is the main one, and has a test file of the same name. */
function example(
  title: string,
  target: string,
  folder: string,
  sources: [string, ...string[]],
  details: Details,
): Example {
  const [main, ...others] = sources;
  const { about, keys, dialect = "", flags = others.join(" ") } = details;
  const names = [...sources, main.replace(/\..*/, ".test.toml")];
  const files = names.map((name) => ({ name, text: texts[`${REPOSITORY}${folder}/${name}`] ?? "" }));
  return { id: `${target}/${main}`, about, keys, project: { title, target, cpu: "", dialect, flags, main, files } };
}

function shown(title: string, target: string, sources: [string, ...string[]], details: Details): Example {
  return example(title, target, `examples/${target}`, sources, details);
}

/** What `polyasm new` makes. */
function starter(target: string, main: string, flags = ""): Example {
  const about = "A few lines to start from";
  return example(`Hello, ${machineTitle(target)}`, target, `src/machines/${target}/template`, [main], { about, flags });
}

export function machineTitle(target: string): string {
  return MACHINE_TITLES[target] ?? target;
}

export const EXAMPLES: [Example, ...Example[]] = [
  shown("Kite", "uxn", ["kite.tal"], {
    about: "Sprites, the mouse and keys",
    keys: "The kite follows the mouse. Click, and the arrow keys steer it.",
  }),
  starter("uxn", "main.tal"),
  shown("Ripples", "z80", ["ripples.a80"], {
    about: "Colour on a ZX Spectrum",
    keys: "Click, and Q, A, O and P move the rings.",
    dialect: "classic",
  }),
  starter("z80", "main.z80"),
  shown("Snake", "dcpu16", ["snake.dasm"], {
    about: "The display, keyboard and clock",
    keys: "Click, and steer with the arrow keys.",
  }),
  starter("dcpu16", "main.dasm", "--short-literals"),
  shown("Guess", "nova", ["guess.asm"], { about: "A game on the teletype" }),
  shown("Powers", "nova", ["powers.sr", "print.sr"], { about: "Data General's own language", dialect: "dg" }),
  starter("nova", "main.asm"),
  shown("Fifteen", "audr32", ["fifteen.asm"], {
    about: "A puzzle on the text screen",
    keys: "Click, and the arrow keys slide the tiles.",
  }),
  starter("audr32", "main.asm"),
];

export function keysOf({ title }: Project): string | undefined {
  return EXAMPLES.find(({ project }) => project.title === title)?.keys;
}
