// The machine, the CPU, the dialect, the main file and the other flags.

import { byId, make } from "../dom";
import type { Machine } from "../toolchain/types";
import { machineTitle } from "../work/examples";
import { isTestFile, type Project, type Settings } from "../work/project";

function offer(id: string, choices: [value: string, label: string][], chosen: string): void {
  const select = byId<HTMLSelectElement>(id);
  // A link may name something that this playground lacks, and that must show.
  const all = chosen === "" || choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  select.replaceChildren(
    ...all.map(([value, label]) => make("option", { value, selected: value === chosen }, label ?? "")),
  );
  (select.parentElement as HTMLElement).hidden = all.length < 2;
}

function named(names: string[]): [string, string][] {
  return names.map((name) => [name, name]);
}

export function showSettings(project: Project, machines: Machine[]): void {
  const machine = machines.find(({ name }) => name === project.target);
  const sources = project.files.map(({ name }) => name).filter((name) => !isTestFile(name));
  offer(
    "target",
    machines.map(({ name }) => [name, machineTitle(name)]),
    project.target,
  );
  offer("cpu", named(machine?.cpus ?? []), project.cpu);
  offer("dialect", named(machine?.dialects ?? []), project.dialect);
  offer("main", named(sources), project.main);
  const flags = byId<HTMLInputElement>("flags");
  // To set it would move the cursor of someone who is typing there.
  if (flags.value !== project.flags) {
    flags.value = project.flags;
  }
}

export function onSettings(change: (changes: Partial<Settings>) => void, submit: () => void): void {
  const form = byId("settings");
  form.oninput = (event) => {
    const { id, value } = event.target as HTMLInputElement;
    change(id === "target" ? { target: value, cpu: "", dialect: "" } : { [id]: value });
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}
