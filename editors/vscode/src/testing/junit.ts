// Reads the JUnit file that polyasm writes for one test. This is no reader of XML at large.

const ENTITIES: Partial<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** The text of the first `<failure>`. */
export function failureReport(xml: string): string | undefined {
  return /<failure\b[^>]*>([^<]*)<\/failure>/.exec(xml)?.[1]?.replaceAll(/&(#?)(\w+);/g, unescape);
}

function unescape(entity: string, hash: string, name: string): string {
  // A leading zero makes `x41` a hex number, and does no harm to `65`.
  return hash ? String.fromCodePoint(Number(`0${name}`)) : (ENTITIES[name] ?? entity);
}
