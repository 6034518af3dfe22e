// The lists under the editor: problems, and the results of tests. Each leads to its line.

import { button, byId, make, refill } from "../dom";
import type { Position, Problem, TestReport } from "../toolchain/types";

const MOST_PROBLEMS = 100;

export type GoTo = (file: string, position: Position) => void;

function problemRow({ severity, message, place }: Problem, goTo: GoTo): HTMLElement {
  const where = place
    ? [button("link", () => goTo(place.file, place.start), `${place.file}:${place.start.line + 1}`)]
    : [];
  return make("li", { className: severity }, make("b", {}, severity), ...where, make("span", {}, message));
}

export function showProblems(problems: Problem[], goTo: GoTo): void {
  const rows = problems.slice(0, MOST_PROBLEMS).map((problem) => problemRow(problem, goTo));
  if (problems.length > rows.length) {
    rows.push(make("li", {}, `and ${problems.length - rows.length} more`));
  }
  refill(byId("problems"), rows.length > 0 ? rows : [make("li", { className: "calm" }, "No problems")]);
}

/** With no text, it clears the list. */
export function showTestNote(text?: string): void {
  refill(byId("tests"), text ? [make("li", { className: "calm" }, text)] : []);
}

export function showTests(reports: TestReport[], goTo: GoTo): void {
  const tests = reports.flatMap((report) => report.tests);
  const failed = tests.filter(({ cycles }) => cycles === null).length;
  const sum = `${tests.length - failed} passed, ${failed} failed`;
  const testRows = ({ name, cycles, problems }: TestReport["tests"][number]) => [
    cycles === null
      ? make("li", { className: "error" }, make("b", {}, "failed"), make("span", {}, name))
      : make("li", { className: "ok" }, make("b", {}, "ok"), make("span", {}, `${name} (${cycles})`)),
    ...problems.map((problem) => problemRow(problem, goTo)),
  ];
  refill(byId("tests"), [
    make("li", { className: "sum" }, tests.length > 0 ? sum : "No test has run"),
    ...reports.flatMap((report) => report.problems).map((problem) => problemRow(problem, goTo)),
    ...tests.flatMap(testRows),
  ]);
}
