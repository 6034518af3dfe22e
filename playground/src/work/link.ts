// A link holds a whole project in its fragment, which a browser sends to no server.
//
// Version 1 is `#v1=` and then the project's JSON, in zlib's format, as Base64 for URLs. zlib's checksum finds a link
// that has been cut short.

import { fromUint8Array, toUint8Array } from "js-base64";
import * as v from "valibot";

import { type Project, projectSchema } from "./project";

const VERSION = "v1";
const LARGEST_JSON = 16 << 20;
const DAMAGED = "This link is damaged, perhaps cut short. Ask for it again.";

export function isLink(fragment: string): boolean {
  return fragment.length > 1;
}

export async function fragmentOf(project: Project): Promise<string> {
  const packed = new Blob([JSON.stringify(project)]).stream().pipeThrough(new CompressionStream("deflate"));
  return `#${VERSION}=${fromUint8Array(new Uint8Array(await new Response(packed).arrayBuffer()), true)}`;
}

export async function projectOf(fragment: string): Promise<Project> {
  const [, version, payload = ""] = /^#(v\d+)=(.*)$/.exec(fragment) ?? [];
  if (version && version !== VERSION) {
    throw new Error("This link comes from a later playground, which you need to open it.");
  }
  try {
    return v.parse(projectSchema, JSON.parse(await unpack(payload)));
  } catch (cause) {
    throw new Error(cause instanceof RangeError ? cause.message : DAMAGED, { cause });
  }
}

/** A short link can unpack to gigabytes, so this stops early. */
function unpack(payload: string): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size <= LARGEST_JSON) {
        next.enqueue(chunk);
      } else {
        next.error(new RangeError());
      }
    },
  });
  const packed = new Blob([Uint8Array.from(toUint8Array(payload))]).stream();
  const text = new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).text();
  return text.catch((cause: unknown) => {
    throw size > LARGEST_JSON ? new RangeError("This link holds more than 16 MiB, which is too much.") : cause;
  });
}
