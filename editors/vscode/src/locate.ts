// Finds the polyasm program, without letting a workspace slip in its own.

import { accessSync, constants, realpathSync, statSync } from "node:fs";
import * as path from "node:path";

export interface Search {
  /** The setting `polyasm.path`: empty, a bare name, or a path. */
  setting: string;
  /** The variable PATH. */
  searchPath: string;
  home: string;
  workspaceFolders: string[];
  isTrusted: boolean;
}

/** The program's absolute path, so that no later search can find another. */
export function locate(search: Search): string | undefined {
  const { setting, home, workspaceFolders, isTrusted } = search;
  const name = setting.replace(/^~(?=[/\\])/, () => home) || "polyasm";
  if (path.isAbsolute(name)) return executable(name);
  if (path.basename(name) === name) return onSearchPath(name, search);
  const [root] = workspaceFolders;
  return isTrusted && root ? executable(path.resolve(root, name)) : undefined;
}

function onSearchPath(name: string, { searchPath, workspaceFolders, isTrusted }: Search): string | undefined {
  const isForbidden = (file: string) => !isTrusted && workspaceFolders.some((folder) => contains(folder, file));
  return (
    searchPath
      .split(path.delimiter)
      // An empty or relative entry stands for whatever folder happens to be current.
      .filter((folder) => path.isAbsolute(folder))
      .flatMap((folder) => executable(path.join(folder, name)) ?? [])
      // Both ends of a link count: the workspace chooses where a link of its own leads.
      .find((file) => !isForbidden(file) && !isForbidden(path.dirname(file)))
  );
}

function executable(name: string): string | undefined {
  const file = process.platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

function contains(folder: string, file: string): boolean {
  const way = path.relative(withoutLinks(folder), withoutLinks(file));
  return way.split(path.sep)[0] !== ".." && !path.isAbsolute(way);
}

function withoutLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
